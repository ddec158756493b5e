#include "common/store/gpu_types.h"

#include "common/store/database.h"

GHashTable *store_gpu_types(struct store *store, GError **error)
{
    sqlite3_stmt *statement =
        database_statement(store, "SELECT name, has_shown_use, most_memory FROM gpu_types", error);
    if (!statement)
        return NULL;
    g_autoptr(GHashTable) types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        struct gpu_type type = {sqlite3_column_int(statement, 1),
                                sqlite3_column_int64(statement, 2)};
        g_hash_table_insert(types, g_strdup((const char *)sqlite3_column_text(statement, 0)),
                            g_memdup2(&type, sizeof type));
    }
    bool read = status == SQLITE_DONE || database_fail(store, error);
    sqlite3_reset(statement);
    return read ? g_steal_pointer(&types) : NULL;
}

struct gpu_type gpu_type_named(GHashTable *types, const char *name)
{
    const struct gpu_type *type = types ? g_hash_table_lookup(types, name ? name : "") : NULL;
    return type ? *type : (struct gpu_type){0};
}
