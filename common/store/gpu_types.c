#include "common/store/gpu_types.h"

#include "common/store/database.h"

static const char SET[] = "INSERT INTO gpu_types VALUES (?1, ?2, ?3) ON CONFLICT (name)"
                          " DO UPDATE SET has_shown_use = ?2, most_memory = ?3";

bool store_note_gpus(struct store *store, const struct record *record, GError **error)
{
    if (!store->gpu_types && !(store->gpu_types = store_gpu_types(store, error)))
        return false;
    struct gpu_type old = gpu_type_named(store->gpu_types, record->gpu_type);
    struct gpu_type type = {
        old.has_shown_use || record->gpu_utilization_peak > 0 ||
            !isnan(record->gpu_utilization_mean),
        MAX(old.most_memory, positive_or(record->gpu_memory_peak_bytes, 0) / record->gpus)};
    if (type.has_shown_use == old.has_shown_use && type.most_memory == old.most_memory)
        return true;
    char *name = g_strdup(record->gpu_type ? record->gpu_type : "");
    g_hash_table_replace(store->gpu_types, name, g_memdup2(&type, sizeof type));
    struct statement *statement = database_statement(store, SET, error);
    bind_text(statement, 1, name);
    bind_integer(statement, 2, type.has_shown_use);
    bind_integer(statement, 3, type.most_memory);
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
