#include "common/store/rollup_write.h"

#include "common/store/rollup_layout.h"
#include "common/totals.h"

#define MOST_PENDING 40000 /* 28 MiB */

static const char *const ADD_GROUP[CUBE_COUNT] = {
    "INSERT INTO rollup_groups (name, cube, cluster, \"partition\", gpu_type, qos, state) VALUES "
    "(?, 0, ?, ?, ?, ?, ?)",
    "INSERT INTO rollup_groups (name, cube, cluster, \"partition\", gpu_type, \"user\", account) "
    "VALUES (?, 1, ?, ?, ?, ?, ?)",
};
static const char FIND_GROUP[] = "SELECT number FROM rollup_groups WHERE name = ?1";
static const char ADD_TO_ROW[] = "INSERT INTO rollups VALUES (?1, ?2)"
                                 " ON CONFLICT (key) DO UPDATE SET totals = added(totals, ?2)";

static const char NOTE_GPU[] =
    "INSERT INTO gpu_types VALUES (coalesce(?1, ''), ?2, ?3) ON CONFLICT (name) DO UPDATE"
    " SET has_shown_use = max(has_shown_use, ?2), most_memory = max(most_memory, ?3)"
    " WHERE has_shown_use < ?2 OR most_memory < ?3";

struct change {
    int64_t key; /* first, for g_int64_hash */
    int cube;
    int64_t end_time;
    struct totals totals;
};

struct rollup_changes {
    GHashTable *group_numbers, *by_key; /* at each cube's finest level */
    GString *name;
};

static guint hash_key(const void *key)
{
    return (guint)(*(const uint64_t *)key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

/* SQL's added(a, b), of packed totals. */
static void sql_added(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct totals sum = {0};
    uint8_t bytes[MOST_PACKED_BYTES];
    for (int i = 0; i < count; i++) {
        const uint8_t *packed = sqlite3_value_blob(values[i]);
        if (!totals_add_packed(&sum, packed, (size_t)sqlite3_value_bytes(values[i]), 1)) {
            sqlite3_result_error_code(context, SQLITE_CORRUPT);
            return;
        }
    }
    sqlite3_result_blob(context, bytes, (int)totals_pack(&sum, bytes), SQLITE_TRANSIENT);
}

static struct rollup_changes *changes_of(struct store *store)
{
    if (!store->rollup_changes) {
        sqlite3_create_function(store->database, "added", 2, SQLITE_UTF8, NULL, sql_added, NULL,
                                NULL);
        store->rollup_changes = g_new(struct rollup_changes, 1);
        *store->rollup_changes = (struct rollup_changes){
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
            g_hash_table_new_full(hash_key, g_int64_equal, g_free, NULL), g_string_new(NULL)};
    }
    return store->rollup_changes;
}

void rollup_forget(struct store *store)
{
    g_autofree struct rollup_changes *changes = g_steal_pointer(&store->rollup_changes);
    if (!changes)
        return;
    g_hash_table_unref(changes->group_numbers);
    g_hash_table_unref(changes->by_key);
    g_string_free(changes->name, true);
}

static bool store_group(struct store *store, int cube, const struct record *record,
                        const GString *name, int64_t *number, GError **error)
{
    sqlite3_stmt *find = database_statement(store, FIND_GROUP, error);
    sqlite3_stmt *add = find ? database_statement(store, ADD_GROUP[cube], error) : NULL;
    if (!add)
        return false;
    sqlite3_bind_blob(find, 1, name->str, (int)name->len, SQLITE_STATIC);
    if (!database_integer(store, find, number, error) || known(*number))
        return known(*number);
    sqlite3_bind_blob(add, 1, name->str, (int)name->len, SQLITE_STATIC);
    for (int i = 0; i < FIELDS_PER_CUBE; i++)
        database_bind_field(add, i + 2, record, &record_fields[CUBES[cube].fields[i]]);
    bool added = database_finish(store, add, error);
    *number = sqlite3_last_insert_rowid(store->database);
    return added;
}

static bool find_group(struct store *store, int cube, const struct record *record, int64_t *number,
                       GError **error)
{
    struct rollup_changes *changes = changes_of(store);
    g_string_append_c(g_string_truncate(changes->name, 0), (char)('0' + cube));
    for (int i = 0; i < FIELDS_PER_CUBE; i++)
        append_key_part(changes->name, FIELD_TEXT(record, &record_fields[CUBES[cube].fields[i]]));
    if ((*number =
             GPOINTER_TO_INT(g_hash_table_lookup(changes->group_numbers, changes->name->str))))
        return true;
    *number = UNKNOWN;
    if (!store_group(store, cube, record, changes->name, number, error))
        return false;
    g_hash_table_insert(changes->group_numbers, g_strdup(changes->name->str),
                        GINT_TO_POINTER(*number));
    return true;
}

static int64_t key_at(int cube, int level, int64_t end_time, int64_t group)
{
    return known(end_time) ? rollup_key(cube, level, end_time / BUCKET_SECONDS[level], group)
                           : rollup_key(cube, UNDATED_LEVEL, 0, group);
}

static bool note_gpus(struct store *store, const struct record *record, GError **error)
{
    sqlite3_stmt *statement = database_statement(store, NOTE_GPU, error);
    if (!statement)
        return false;
    database_bind_field(statement, 1, record, &record_fields[FIELD_gpu_type]);
    sqlite3_bind_int(statement, 2,
                     record->gpu_utilization_peak > 0 || !isnan(record->gpu_utilization_mean));
    sqlite3_bind_int64(statement, 3, positive_or(record->gpu_memory_peak_bytes, 0) / record->gpus);
    return database_finish(store, statement, error);
}

bool rollup_count(struct store *store, const struct record *record, int sign, GError **error)
{
    GHashTable *by_key = changes_of(store)->by_key;
    struct totals totals;
    totals_of_record(record, &totals);
    for (int cube = 0; cube < CUBE_COUNT; cube++) {
        int64_t group;
        if (!find_group(store, cube, record, &group, error))
            return false;
        int64_t key = key_at(cube, CUBES[cube].finest_level, record->end_time, group);
        struct change *change = g_hash_table_lookup(by_key, &key);
        if (!change) {
            change = g_new(struct change, 1);
            *change = (struct change){key, cube, record->end_time, {0}};
            g_hash_table_add(by_key, change);
        }
        totals_add(&change->totals, &totals, sign);
    }
    return (sign < 0 || record->gpus <= 0 || note_gpus(store, record, error)) &&
           (g_hash_table_size(by_key) < MOST_PENDING || rollup_flush(store, error));
}

static bool add_to_row(struct store *store, int64_t key, struct totals *totals, GError **error)
{
    sqlite3_stmt *statement = database_statement(store, ADD_TO_ROW, error);
    if (!statement)
        return false;
    uint8_t bytes[MOST_PACKED_BYTES];
    sqlite3_bind_int64(statement, 1, key);
    sqlite3_bind_blob(statement, 2, bytes, (int)totals_pack(totals, bytes), SQLITE_STATIC);
    return database_finish(store, statement, error);
}

static int by_group_then_time(const void *left, const void *right)
{
    const struct change *a = *(struct change *const *)left, *b = *(struct change *const *)right;
    if (rollup_group(a->key) != rollup_group(b->key))
        return rollup_group(a->key) < rollup_group(b->key) ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

static int64_t key_of(const struct change *change, int level)
{
    return key_at(change->cube, level, change->end_time, rollup_group(change->key));
}

/* In this order the changes to one row, at any level, are next to each other. */
static bool flush_level(struct store *store, struct change **changes, guint count, int level,
                        GError **error)
{
    struct totals sum = {0};
    for (guint i = 0; i < count; i++) {
        const struct change *change = changes[i];
        if (level < CUBES[change->cube].finest_level ||
            (!known(change->end_time) && level < LEVEL_COUNT - 1))
            continue;
        int64_t key = key_of(change, level);
        totals_add(&sum, &change->totals, 1);
        if (i + 1 < count && key == key_of(changes[i + 1], level))
            continue;
        if (!add_to_row(store, key, &sum, error))
            return false;
        sum = (struct totals){0};
    }
    return true;
}

bool rollup_flush(struct store *store, GError **error)
{
    if (!store->rollup_changes || g_hash_table_size(store->rollup_changes->by_key) == 0)
        return true;
    guint count;
    g_autofree struct change **changes =
        (struct change **)g_hash_table_get_keys_as_array(store->rollup_changes->by_key, &count);
    qsort(changes, count, sizeof *changes, by_group_then_time);
    bool flushed = true;
    for (int level = 0; flushed && level < LEVEL_COUNT; level++)
        flushed = flush_level(store, changes, count, level, error);
    g_hash_table_remove_all(store->rollup_changes->by_key);
    return flushed;
}
