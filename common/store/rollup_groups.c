#include "common/store/rollup_groups.h"

#include <string.h>

/* A longer one, as from a long list of partitions, would not fit in PostgreSQL's index. */
#define LONGEST_NAME 2500

static const enum field_id COLUMNS[] = {FIELD_cluster, FIELD_partition, FIELD_gpu_type, FIELD_qos,
                                        FIELD_state,   FIELD_user,      FIELD_account};
static const char ADD[] = "INSERT INTO rollup_groups VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
static const char FIND[] = "SELECT number FROM rollup_groups WHERE name = ?1";
static const char NEXT_NUMBER[] = "SELECT coalesce(max(number), 0) + 1 FROM rollup_groups";

static const char DROP_EMPTY[] = "DELETE FROM rollup_groups WHERE cube = ?1 AND number NOT IN"
                                 " (SELECT key & ?2 FROM rollups WHERE key >= ?3 AND key < ?4)";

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

bool rollup_groups_heed_pruning(struct store *store, GError **error)
{
    int64_t last_row;
    if (!store_get_mark(store, MARK_LAST_ROW_AT_PRUNING, &last_row, error))
        return false;
    if (last_row != store->last_row_at_pruning)
        rollup_groups_forget(store);
    store->last_row_at_pruning = last_row;
    return true;
}

static bool add(struct store *store, int cube, const struct record *record, const char *name,
                int64_t *number, GError **error)
{
    struct statement *statement = database_ask(store, NEXT_NUMBER, number, error)
                                      ? database_statement(store, ADD, error)
                                      : NULL;
    struct record group;
    record_clear(&group);
    for (int i = 0; i < CUBES[cube].field_count; i++)
        record_copy_field(&group, record, &record_fields[CUBES[cube].fields[i]]);
    int position = 1;
    bind_integer(statement, position++, *number);
    bind_integer(statement, position++, cube);
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++)
        bind_field(statement, position++, &group, &record_fields[COLUMNS[i]]);
    bind_bytes(statement, position, name, strlen(name));
    return statement_run(statement, error);
}

static bool find_or_add(struct store *store, int cube, const struct record *record,
                        const char *name, int32_t *number, GError **error)
{
    g_autofree char *digest = store->engine->is_remote && strlen(name) > LONGEST_NAME
                                  ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1)
                                  : NULL;
    name = digest ? digest : name;
    struct statement *statement = database_statement(store, FIND, error);
    bind_bytes(statement, 1, name, strlen(name));
    int64_t stored;
    if (!statement_integer(statement, &stored, error) ||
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
    struct statement *statement = database_prepare_query(store, sql->str, query, error);
    struct record group;
    record_clear(&group);
    while (statement_next(statement, error)) {
        for (int i = 0; i < count; i++)
            column_field(statement, i + 1, &group, fields[i]);
        if (!visit(rollup_group(column_integer(statement, 0)), &group, context, error))
            break;
    }
    return statement_end(statement) && !*error;
}

bool rollup_groups_drop_empty(struct store *store, GError **error)
{
    rollup_groups_forget(store);
    for (int cube = 0; cube < CUBE_COUNT; cube++) {
        struct statement *statement = database_statement(store, DROP_EMPTY, error);
        bind_integer(statement, 1, cube);
        bind_integer(statement, 2, rollup_group(-1));
        bind_integer(statement, 3, rollup_key(cube, LEVEL_COUNT - 1, 0, 0));
        bind_integer(statement, 4, rollup_key(cube, UNDATED_LEVEL + 1, 0, 0));
        if (!statement_run(statement, error))
            return false;
    }
    return true;
}
