#include "common/store/rollup_write.h"

#include "common/store/gpu_types.h"
#include "common/store/rollup_groups.h"
#include "common/store/rollup_rows.h"

#define MOST_PENDING 24000 /* 16 MiB, and at most as much again for the summed cubes */

/* To a group in a span of time that lies within one bucket of each level. */
struct change {
    int64_t key; /* first, for g_int64_equal */
    int cube;
    int64_t end_time;
    const struct group_numbers *groups;
    struct totals totals;
};

static guint hash_key(const void *key)
{
    return (guint)(*(const uint64_t *)key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

void rollup_forget(struct store *store)
{
    g_clear_pointer(&store->rollup_changes, g_hash_table_unref);
    rollup_groups_forget(store);
}

static int64_t key_at(int cube, int level, int64_t end_time, int64_t group)
{
    return known(end_time) ? rollup_key(cube, level, end_time / bucket_seconds(cube, level), group)
                           : rollup_key(cube, UNDATED_LEVEL, 0, group);
}

static struct totals *pending_totals(struct store *store, int cube,
                                     const struct group_numbers *groups, int64_t end_time)
{
    if (!store->rollup_changes)
        store->rollup_changes = g_hash_table_new_full(hash_key, g_int64_equal, g_free, NULL);
    int64_t span =
        bucket_seconds(cube == OWNER_CUBE ? FIRST_SUMMED_CUBE : cube, CUBES[cube].finest_level);
    int64_t key = rollup_key(cube, known(end_time) ? 0 : UNDATED_LEVEL,
                             known_or(end_time, 0) / span, groups->in[cube]);
    struct change *change = g_hash_table_lookup(store->rollup_changes, &key);
    if (!change) {
        change = g_new(struct change, 1);
        *change = (struct change){key, cube, end_time, groups, {0}};
        g_hash_table_add(store->rollup_changes, change);
    }
    return &change->totals;
}

static void count_in_summed_cubes(struct store *store, const struct group_numbers *groups,
                                  int64_t end_time, const struct totals *totals)
{
    for (int cube = FIRST_SUMMED_CUBE; cube < CUBE_COUNT; cube++)
        totals_add(pending_totals(store, cube, groups, end_time), totals, 1);
}

static bool flush_if_full(struct store *store, GError **error)
{
    return g_hash_table_size(store->rollup_changes) < MOST_PENDING || rollup_flush(store, error);
}

bool rollup_count(struct store *store, const struct record *record, int sign, GError **error)
{
    struct totals totals;
    totals_of_record(record, &totals);
    for (int cube = 0; cube < FIRST_SUMMED_CUBE; cube++) {
        const struct group_numbers *groups = rollup_groups_of(store, cube, record, error);
        if (!groups)
            return false;
        totals_add(pending_totals(store, cube, groups, record->end_time), &totals, sign);
    }
    return (sign < 0 || record->gpus <= 0 || store_note_gpus(store, record, error)) &&
           flush_if_full(store, error);
}

/* Changes to rows, in order of key, which are read and written back together. */
struct batch {
    struct store *store;
    int64_t next_stored; /* no row lies between the first of `keys` and this */
    size_t count;
    int64_t keys[LIST_LENGTH];
    struct totals totals[LIST_LENGTH];
};

static bool add_stored(int64_t key, const uint8_t *packed, size_t length, void *context,
                       GError **error)
{
    struct batch *batch = context;
    size_t i = 0;
    while (i + 1 < LIST_LENGTH && batch->keys[i] != key)
        i++;
    return rollup_unpack(batch->store, packed, length, &batch->totals[i], 1, error);
}

/* History comes in order of time, so most of its rows are new and need not be looked for. */
static bool write_batch(struct batch *batch, GError **error)
{
    struct store *store = batch->store;
    size_t count = batch->count;
    batch->count = 0;
    if (count == 0)
        return true;
    if (count == LIST_LENGTH && batch->keys[0] > batch->next_stored &&
        !rollup_rows_first_from(store, batch->keys[0], &batch->next_stored, error))
        return false;
    bool all_new = batch->keys[count - 1] < batch->next_stored;
    return (all_new || rollup_rows_at(store, batch->keys, count, add_stored, batch, error)) &&
           rollup_rows_set(store, batch->keys, batch->totals, count, all_new, error);
}

struct row_change {
    int64_t key;
    const struct totals *totals;
};

static int by_key(const void *left, const void *right)
{
    const struct row_change *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

/* In the order of the table, which also brings the changes to one row together. */
static bool write_rows(struct store *store, struct row_change *rows, size_t count, GError **error)
{
    qsort(rows, count, sizeof *rows, by_key);
    struct batch batch;
    batch.store = store;
    batch.next_stored = INT64_MIN;
    batch.count = 0;
    for (const struct row_change *row = rows; row < rows + count; row++) {
        if (batch.count > 0 && batch.keys[batch.count - 1] == row->key) {
            totals_add(&batch.totals[batch.count - 1], row->totals, 1);
            continue;
        }
        if (batch.count == LIST_LENGTH && !write_batch(&batch, error))
            return false;
        batch.keys[batch.count] = row->key;
        batch.totals[batch.count++] = *row->totals;
    }
    return write_batch(&batch, error);
}

static bool write_changes(struct store *store, struct change **changes, guint count, GError **error)
{
    g_autofree struct row_change *rows = g_new(struct row_change, (size_t)count * LEVEL_COUNT);
    size_t row_count = 0;
    for (struct change **at = changes; at < changes + count; at++) {
        const struct change *change = *at;
        int level = known(change->end_time) ? CUBES[change->cube].finest_level : LEVEL_COUNT - 1;
        for (; level < LEVEL_COUNT; level++)
            rows[row_count++] = (struct row_change){
                key_at(change->cube, level, change->end_time, rollup_group(change->key)),
                &change->totals};
    }
    return write_rows(store, rows, row_count, error);
}

static struct change **list_changes(struct store *store, guint *count)
{
    return (struct change **)g_hash_table_get_keys_as_array(store->rollup_changes, count);
}

bool rollup_flush(struct store *store, GError **error)
{
    if (!store->rollup_changes || g_hash_table_size(store->rollup_changes) == 0)
        return true;
    guint count;
    g_autofree struct change **counted = list_changes(store, &count);
    for (guint i = 0; i < count; i++)
        if (counted[i]->cube == OWNER_CUBE)
            count_in_summed_cubes(store, counted[i]->groups, counted[i]->end_time,
                                  &counted[i]->totals);

    g_autofree struct change **changes = list_changes(store, &count);
    bool flushed = write_changes(store, changes, count, error);
    g_hash_table_remove_all(store->rollup_changes);
    return flushed;
}

bool rollup_count_in_summed_cubes(struct store *store, const struct record *record, GError **error)
{
    const struct group_numbers *groups = rollup_groups_of(store, OWNER_CUBE, record, error);
    if (!groups)
        return false;
    struct totals totals;
    totals_of_record(record, &totals);
    count_in_summed_cubes(store, groups, record->end_time, &totals);
    return flush_if_full(store, error);
}
