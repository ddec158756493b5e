#include "common/store/rollup_read.h"

#include "common/store/gpu_types.h"
#include "common/store/rollup_groups.h"
#include "common/store/rollup_rows.h"

/* Up to this many groups, looking each up beats reading whole buckets. */
#define FEW_GROUPS 250

struct group {
    int64_t number;
    const char *values[MOST_CUBE_FIELDS];
    bool gpus_doubted;
    struct totals *target; /* in the current read, once it has been asked for */
};

struct rollup_reader {
    struct store *store;
    const struct query *query;
    int cube;
    GHashTable *gpu_types;
    GArray *groups;      /* those that the query selects, in order of number */
    uint32_t *positions; /* by number: one more than its index in groups, or 0 */
    int64_t most_number;
    GStringChunk *texts;
    totals_finder_f find;
    void *context;
    int sign; /* of what is being read: -1 while it is taken out again */
};

struct scan {
    GHashTable *gpu_types;
    totals_finder_f find;
    void *context;
    int sign;
};

static bool add_record(const struct record *record, void *context, GError **error)
{
    struct scan *scan = context;
    struct totals *target = scan->find(record, scan->context, error), totals;
    if (!target)
        return false;
    totals_of_record(record, &totals);
    if (record->gpus > 0 && !gpu_type_named(scan->gpu_types, record->gpu_type).has_shown_use)
        totals_doubt_gpus(&totals, &(struct resource_totals){0});
    totals_add(target, &totals, scan->sign);
    return true;
}

static bool scan_runs(struct store *store, struct query *query, struct scan *scan, GError **error)
{
    for (int i = 0; i < FIELD_COUNT; i++)
        query->wanted[i] |= totals_fields[i];
    query->in_any_order = true;
    bool scanned = store_scan(store, query, add_record, scan, error);
    query_destroy(query);
    return scanned;
}

bool store_scan_totals(struct store *store, const struct query *query, totals_finder_f find,
                       void *context, GError **error)
{
    g_autoptr(GHashTable) gpu_types = store_gpu_types(store, error);
    return gpu_types &&
           scan_runs(store, query_copy(query), &(struct scan){gpu_types, find, context, 1}, error);
}

static bool cube_suffices(const struct cube *cube, const struct query *query, const bool *grouped)
{
    bool has[FIELD_COUNT] = {false};
    for (int i = 0; i < cube->field_count; i++)
        has[cube->fields[i]] = true;
    for (int i = 0; i < FIELD_COUNT; i++)
        if ((query->tested[i] || grouped[i]) && !has[i])
            return false;
    return true;
}

/* CUBE_COUNT if none will do. */
static int smallest_cube(const struct store *store, const struct query *query, const bool *grouped)
{
    static const int by_size[] = {STATE_CUBE, ACCOUNT_CUBE, USER_CUBE, OWNER_CUBE};
    for (const int *cube = by_size; cube < by_size + CUBE_COUNT; cube++)
        if ((*cube < FIRST_SUMMED_CUBE || store->format > 1) &&
            cube_suffices(&CUBES[*cube], query, grouped))
            return *cube;
    return CUBE_COUNT;
}

static bool keep_group(int64_t number, const struct record *record, void *context,
                       G_GNUC_UNUSED GError **error)
{
    struct rollup_reader *reader = context;
    const struct cube *cube = &CUBES[reader->cube];
    struct group group = {
        number, .gpus_doubted = !gpu_type_named(reader->gpu_types, record->gpu_type).has_shown_use};
    for (int i = 0; i < cube->field_count; i++) {
        const char *value = FIELD_TEXT(record, &record_fields[cube->fields[i]]);
        group.values[i] = value ? g_string_chunk_insert(reader->texts, value) : NULL;
    }
    reader->most_number = MAX(reader->most_number, number);
    g_array_append_val(reader->groups, group);
    return true;
}

static bool load_groups(struct rollup_reader *reader, GError **error)
{
    bool loaded =
        rollup_groups_scan(reader->store, reader->cube, reader->query, keep_group, reader, error);
    reader->positions = g_new0(uint32_t, reader->most_number + 1);
    for (guint i = 0; i < reader->groups->len; i++)
        reader->positions[g_array_index(reader->groups, struct group, i).number] = i + 1;
    return loaded;
}

struct rollup_reader *rollup_reader_create(struct store *store, const struct query *query,
                                           const bool grouped[FIELD_COUNT], GError **error)
{
    int cube = smallest_cube(store, query, grouped);
    GHashTable *gpu_types = cube < CUBE_COUNT ? store_gpu_types(store, error) : NULL;
    if (!gpu_types)
        return NULL;
    struct rollup_reader *reader = g_new(struct rollup_reader, 1);
    *reader = (struct rollup_reader){store,
                                     query,
                                     cube,
                                     gpu_types,
                                     g_array_new(false, false, sizeof(struct group)),
                                     .texts = g_string_chunk_new(16384)};
    if (load_groups(reader, error))
        return reader;
    rollup_reader_destroy(reader);
    return NULL;
}

void rollup_reader_destroy(struct rollup_reader *reader)
{
    g_hash_table_unref(reader->gpu_types);
    g_array_unref(reader->groups);
    g_string_chunk_free(reader->texts);
    g_free(reader->positions);
    g_free(reader);
}

static bool add_row(int64_t key, const uint8_t *packed, size_t length, void *context,
                    GError **error)
{
    struct rollup_reader *reader = context;
    int64_t number = rollup_group(key);
    if (number > reader->most_number || !reader->positions[number])
        return true;
    struct group *group =
        &g_array_index(reader->groups, struct group, reader->positions[number] - 1);
    if (!group->target) {
        struct record record;
        record_clear(&record);
        for (int i = 0; i < CUBES[reader->cube].field_count; i++)
            FIELD_TEXT(&record, &record_fields[CUBES[reader->cube].fields[i]]) = group->values[i];
        if (!(group->target = reader->find(&record, reader->context, error)))
            return false;
    }
    struct resource_totals gpus_before = group->target->of[GPUS];
    if (!rollup_unpack(reader->store, packed, length, group->target, reader->sign, error))
        return false;
    if (group->gpus_doubted)
        totals_doubt_gpus(group->target, &gpus_before);
    return true;
}

static bool read_buckets(struct rollup_reader *reader, int level, int64_t first, int64_t end,
                         GError **error)
{
    guint groups = reader->groups->len;
    bool few = groups <= FEW_GROUPS && reader->query->conditions->len > 0;
    if (!few || CUBES[reader->cube].finest_level == 0)
        return first == end || rollup_rows_in_range(
                                   reader->store, rollup_key(reader->cube, level, first, 0),
                                   rollup_key(reader->cube, level, end, 0), add_row, reader, error);
    int64_t keys[LIST_LENGTH], total = (end - first) * groups;
    size_t count = 0;
    for (int64_t i = 0; i < total; i++) {
        keys[count++] = rollup_key(reader->cube, level, first + i / groups,
                                   g_array_index(reader->groups, struct group, i % groups).number);
        if (count < LIST_LENGTH && i + 1 < total)
            continue;
        if (!rollup_rows_at(reader->store, keys, count, add_row, reader, error))
            return false;
        count = 0;
    }
    return true;
}

/* The buckets of this level between the boundaries nearest to each edge, corrected by finer ones.
 * A span that runs backwards is taken out: that halves the longest edge. */
static bool read_span(struct rollup_reader *reader, int level, int64_t start, int64_t end,
                      GError **error)
{
    if (start == end)
        return true;
    if (start > end) {
        int64_t earlier = end, later = start;
        reader->sign = -reader->sign;
        bool read = read_span(reader, level, earlier, later, error);
        reader->sign = -reader->sign;
        return read;
    }
    if (level < CUBES[reader->cube].finest_level) {
        struct query *edge = query_copy(reader->query);
        query_require_window(edge, start, end);
        return scan_runs(
            reader->store, edge,
            &(struct scan){reader->gpu_types, reader->find, reader->context, reader->sign}, error);
    }
    int64_t width = bucket_seconds(reader->cube, level), first = (start + width / 2) / width,
            last = (end + width / 2) / width;
    if (end - start <= width / 2)
        return read_span(reader, level - 1, start, end, error);
    return read_span(reader, level - 1, start, first * width, error) &&
           read_buckets(reader, level, first, last, error) &&
           read_span(reader, level - 1, last * width, end, error);
}

bool rollup_read(struct rollup_reader *reader, int64_t start, int64_t end, totals_finder_f find,
                 void *context, GError **error)
{
    reader->find = find;
    reader->context = context;
    reader->sign = 1;
    for (guint i = 0; i < reader->groups->len; i++)
        g_array_index(reader->groups, struct group, i).target = NULL;
    if (!known(start))
        return read_buckets(reader, UNDATED_LEVEL, 0, 1, error);

    /* Where no run lies beyond an edge, moving it out to a wide bucket's saves the finer ones. */
    int64_t widest = bucket_seconds(reader->cube, LEVEL_COUNT - 1), oldest, newest;
    if (!store_nth_end_after(reader->store, -1, 1, &oldest, error) ||
        !store_newest_end(reader->store, &newest, error))
        return false;
    if (!known(newest) || start >= end || start > newest || end <= oldest)
        return true;
    return read_span(reader, LEVEL_COUNT - 1, start <= oldest ? oldest / widest * widest : start,
                     end > newest ? (newest / widest + 1) * widest : end, error);
}
