#include "common/store/gpu_types.h"

#include "common/store/database.h"

#define LARGER(column, value) \
#column " = CASE WHEN gpu_types." #column " < " value " THEN " value \
            " ELSE gpu_types." #column " END"

static const char NOTE[] =
    "INSERT INTO gpu_types VALUES (coalesce(?1, ''), ?2, ?3) ON CONFLICT (name) DO UPDATE"
    " SET " LARGER(has_shown_use, "?2") ", " LARGER(
        most_memory, "?3") " WHERE gpu_types.has_shown_use < ?2 OR gpu_types.most_memory < ?3";

bool store_note_gpus(struct store *store, const struct record *record, GError **error)
{
    struct statement *statement = database_statement(store, NOTE, error);
    bind_field(statement, 1, record, &record_fields[FIELD_gpu_type]);
    bind_integer(statement, 2,
                 record->gpu_utilization_peak > 0 || !isnan(record->gpu_utilization_mean));
    bind_integer(statement, 3, positive_or(record->gpu_memory_peak_bytes, 0) / record->gpus);
    return statement_run(statement, error);
}

GHashTable *store_gpu_types(struct store *store, GError **error)
{
    struct statement *statement =
        database_statement(store, "SELECT name, has_shown_use, most_memory FROM gpu_types", error);
    g_autoptr(GHashTable) types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    while (statement_next(statement, error)) {
        struct gpu_type type = {column_integer(statement, 1), column_integer(statement, 2)};
        g_hash_table_insert(types, g_strdup(column_text(statement, 0)),
                            g_memdup2(&type, sizeof type));
    }
    bool read = statement_end(statement);
    return read ? g_steal_pointer(&types) : NULL;
}

struct gpu_type gpu_type_named(GHashTable *types, const char *name)
{
    const struct gpu_type *type = types ? g_hash_table_lookup(types, name ? name : "") : NULL;
    return type ? *type : (struct gpu_type){0};
}
