#include "common/store/rollup_groups.h"

#include <string.h>

static const enum field_id COLUMNS[] = {FIELD_cluster, FIELD_partition, FIELD_gpu_type, FIELD_qos,
                                        FIELD_state,   FIELD_user,      FIELD_account};
static const char ADD[] = "INSERT INTO rollup_groups VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
static const char FIND[] = "SELECT number FROM rollup_groups WHERE name = ?1";
static const char NEXT_NUMBER[] = "SELECT coalesce(max(number), 0) + 1 FROM rollup_groups";

struct known_groups {
    GHashTable *by_name;
    GString *name;
};

static struct known_groups *known_groups_of(struct store *store)
{
    if (!store->known_groups) {
        store->known_groups = g_new(struct known_groups, 1);
        *store->known_groups = (struct known_groups){
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), g_string_new(NULL)};
    }
    return store->known_groups;
}

void rollup_groups_forget(struct store *store)
{
    g_autofree struct known_groups *groups = g_steal_pointer(&store->known_groups);
    if (!groups)
        return;
    g_hash_table_unref(groups->by_name);
    g_string_free(groups->name, true);
}

static bool add(struct store *store, int cube, const struct record *record, const char *name,
                int64_t *number, GError **error)
{
    sqlite3_stmt *statement = database_ask(store, NEXT_NUMBER, number, error)
                                  ? database_statement(store, ADD, error)
                                  : NULL;
    if (!statement)
        return false;
    struct record group;
    record_clear(&group);
    for (int i = 0; i < CUBES[cube].field_count; i++)
        record_copy_field(&group, record, &record_fields[CUBES[cube].fields[i]]);
    int position = 1;
    sqlite3_bind_int64(statement, position++, *number);
    sqlite3_bind_int64(statement, position++, cube);
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++)
        database_bind_field(statement, position++, &group, &record_fields[COLUMNS[i]]);
    sqlite3_bind_blob(statement, position, name, (int)strlen(name), SQLITE_STATIC);
    return database_finish(store, statement, error);
}

static bool find_or_add(struct store *store, int cube, const struct record *record,
                        const char *name, int32_t *number, GError **error)
{
    sqlite3_stmt *statement = database_statement(store, FIND, error);
    if (!statement)
        return false;
    sqlite3_bind_blob(statement, 1, name, (int)strlen(name), SQLITE_STATIC);
    int64_t stored;
    if (!database_integer(store, statement, &stored, error) ||
        (!known(stored) && !add(store, cube, record, name, &stored, error)))
        return false;
    *number = (int32_t)stored;
    return true;
}

const struct group_numbers *rollup_groups_of(struct store *store, int cube,
                                             const struct record *record, GError **error)
{
    struct known_groups *groups = known_groups_of(store);
    g_string_append_c(g_string_truncate(groups->name, 0), (char)('0' + cube));
    for (int i = 0; i < CUBES[cube].field_count; i++)
        append_key_part(groups->name, FIELD_TEXT(record, &record_fields[CUBES[cube].fields[i]]));
    const struct group_numbers *found = g_hash_table_lookup(groups->by_name, groups->name->str);
    if (found)
        return found;
    g_autofree char *name = g_strdup(groups->name->str);
    struct group_numbers numbers = {0};
    if (!find_or_add(store, cube, record, name, &numbers.in[cube], error))
        return NULL;
    for (int summed = FIRST_SUMMED_CUBE; cube == OWNER_CUBE && summed < CUBE_COUNT; summed++) {
        if (!(found = rollup_groups_of(store, summed, record, error)))
            return NULL;
        numbers.in[summed] = found->in[summed];
    }
    void *kept = g_memdup2(&numbers, sizeof numbers);
    g_hash_table_insert(groups->by_name, g_steal_pointer(&name), kept);
    return kept;
}

bool rollup_groups_scan(struct store *store, int cube, const struct query *query,
                        group_visitor_f visit, void *context, GError **error)
{
    const struct field *fields[MOST_CUBE_FIELDS];
    int count = 0;
    g_autoptr(GString) sql = g_string_new("SELECT number");
    for (int i = 0; i < CUBES[cube].field_count; i++) {
        enum field_id field = CUBES[cube].fields[i];
        if (query->wanted[field] || field == FIELD_gpu_type)
            g_string_append_printf(sql, ", \"%s\"",
                                   (fields[count++] = &record_fields[field])->name);
    }
    g_string_append_printf(sql, " FROM rollup_groups WHERE cube = %d%s", cube,
                           query->conditions->str);
    sqlite3_stmt *statement = database_prepare_query(store, sql->str, query, error);
    if (!statement)
        return false;
    struct record group;
    record_clear(&group);
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        for (int i = 0; i < count; i++)
            database_read_field(statement, i + 1, &group, fields[i]);
        if (!visit(rollup_group(sqlite3_column_int64(statement, 0)), &group, context, error))
            break;
    }
    bool read = status == SQLITE_DONE || (status != SQLITE_ROW && database_fail(store, error));
    sqlite3_finalize(statement);
    return read;
}
