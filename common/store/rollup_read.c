#include "common/store/rollup_read.h"

#include "common/store/database.h"
#include "common/store/gpu_types.h"
#include "common/store/rollup_layout.h"

/* Up to this many groups, looking each up beats reading whole buckets. */
#define FEW_GROUPS 250

static const char READ_RANGE[] = "SELECT totals, key FROM rollups WHERE key >= ?1 AND key < ?2";

struct group {
    int64_t number;
    const char *values[FIELDS_PER_CUBE];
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
    for (int i = 0; i < FIELDS_PER_CUBE; i++)
        has[cube->fields[i]] = true;
    for (int i = 0; i < FIELD_COUNT; i++)
        if ((query->tested[i] || grouped[i]) && !has[i])
            return false;
    return true;
}

static bool load_groups(struct rollup_reader *reader, GError **error)
{
    const enum field_id *fields = CUBES[reader->cube].fields;
    g_autoptr(GString) sql = g_string_new("SELECT number");
    for (int i = 0; i < FIELDS_PER_CUBE; i++)
        g_string_append_printf(sql,
                               reader->query->wanted[fields[i]] || fields[i] == FIELD_gpu_type
                                   ? ", \"%s\""
                                   : ", NULL AS no_%s",
                               record_fields[fields[i]].name);
    g_string_append_printf(sql, " FROM rollup_groups WHERE cube = %d%s", reader->cube,
                           reader->query->conditions->str);
    sqlite3_stmt *statement = database_prepare_query(reader->store, sql->str, reader->query, error);
    if (!statement)
        return false;
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        struct group group = {.number = rollup_group(sqlite3_column_int64(statement, 0))};
        for (int i = 0; i < FIELDS_PER_CUBE; i++) {
            const char *value = (const char *)sqlite3_column_text(statement, i + 1);
            group.values[i] = value ? g_string_chunk_insert(reader->texts, value) : NULL;
            if (fields[i] == FIELD_gpu_type)
                group.gpus_doubted = !gpu_type_named(reader->gpu_types, value).has_shown_use;
        }
        reader->most_number = MAX(reader->most_number, group.number);
        g_array_append_val(reader->groups, group);
    }
    bool loaded = status == SQLITE_DONE || database_fail(reader->store, error);
    sqlite3_finalize(statement);
    reader->positions = g_new0(uint32_t, reader->most_number + 1);
    for (guint i = 0; i < reader->groups->len; i++)
        reader->positions[g_array_index(reader->groups, struct group, i).number] = i + 1;
    return loaded;
}

struct rollup_reader *rollup_reader_create(struct store *store, const struct query *query,
                                           const bool grouped[FIELD_COUNT], GError **error)
{
    int cube = 0;
    while (cube < CUBE_COUNT && !cube_suffices(&CUBES[cube], query, grouped))
        cube++;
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

static bool add_row(struct rollup_reader *reader, sqlite3_stmt *statement, GError **error)
{
    int64_t number = rollup_group(sqlite3_column_int64(statement, 1));
    if (number > reader->most_number || !reader->positions[number])
        return true;
    struct group *group =
        &g_array_index(reader->groups, struct group, reader->positions[number] - 1);
    if (!group->target) {
        struct record record;
        record_clear(&record);
        for (int i = 0; i < FIELDS_PER_CUBE; i++)
            FIELD_TEXT(&record, &record_fields[CUBES[reader->cube].fields[i]]) = group->values[i];
        if (!(group->target = reader->find(&record, reader->context, error)))
            return false;
    }
    struct resource_totals gpus_before = group->target->of[GPUS];
    if (!database_add_totals(reader->store, statement, 0, group->target, reader->sign, error))
        return false;
    if (group->gpus_doubted)
        totals_doubt_gpus(group->target, &gpus_before);
    return true;
}

static bool read_keys(struct rollup_reader *reader, int64_t first, int64_t end, GError **error)
{
    sqlite3_stmt *statement = database_statement(reader->store, READ_RANGE, error);
    if (!statement)
        return false;
    sqlite3_bind_int64(statement, 1, first);
    sqlite3_bind_int64(statement, 2, end);
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW && add_row(reader, statement, error))
        continue;
    bool read =
        status == SQLITE_DONE || (status != SQLITE_ROW && database_fail(reader->store, error));
    sqlite3_reset(statement);
    return read;
}

static bool read_buckets(struct rollup_reader *reader, int level, int64_t first, int64_t end,
                         GError **error)
{
    bool few = reader->groups->len <= FEW_GROUPS && reader->query->conditions->len > 0;
    if (!few || CUBES[reader->cube].finest_level == 0)
        return first == end || read_keys(reader, rollup_key(reader->cube, level, first, 0),
                                         rollup_key(reader->cube, level, end, 0), error);
    for (int64_t bucket = first; bucket < end; bucket++) {
        for (guint i = 0; i < reader->groups->len; i++) {
            int64_t key = rollup_key(reader->cube, level, bucket,
                                     g_array_index(reader->groups, struct group, i).number);
            if (!read_keys(reader, key, key + 1, error))
                return false;
        }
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
    int64_t width = BUCKET_SECONDS[level], first = (start + width / 2) / width,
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
    int64_t widest = BUCKET_SECONDS[LEVEL_COUNT - 1], oldest, newest;
    if (!store_nth_end_after(reader->store, -1, 1, &oldest, error) ||
        !store_newest_end(reader->store, &newest, error))
        return false;
    if (!known(newest) || start >= end || start > newest || end <= oldest)
        return true;
    return read_span(reader, LEVEL_COUNT - 1, start <= oldest ? oldest / widest * widest : start,
                     end > newest ? (newest / widest + 1) * widest : end, error);
}
