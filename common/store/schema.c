#include "common/store/schema.h"

#include "common/store/rollup_layout.h"
#include "common/store/rollup_write.h"

#include <inttypes.h>
#include <string.h>

#define RUNS_PER_WATCH 4096
#define FORMAT_VERSION (1 + (int)G_N_ELEMENTS(MIGRATIONS))

/* A plain job's raw id is its id_base, so only the others need a second index. */
static const char OTHER_TABLES[] =
    "CREATE INDEX jobs_by_id ON jobs (id_base, id_part, submit_time);"
    "CREATE INDEX jobs_by_raw_id ON jobs (job_id) WHERE id_part >= 0;"
    "CREATE INDEX jobs_by_end ON jobs (end_time);"
    "CREATE INDEX incomplete_jobs ON jobs (end_time) WHERE origin = 0;"
    "CREATE INDEX jobs_by_user ON jobs (\"user\", end_time);"
    "CREATE TABLE clusters (name TEXT PRIMARY KEY) WITHOUT ROWID;"
    "CREATE TABLE rollups (key INTEGER PRIMARY KEY, totals BLOB NOT NULL);"
    "CREATE TABLE rollup_groups (number INTEGER PRIMARY KEY, cube INTEGER NOT NULL, cluster TEXT,"
    "    \"partition\" TEXT, gpu_type TEXT, qos TEXT, state TEXT, \"user\" TEXT, account TEXT,"
    "    name BLOB NOT NULL UNIQUE);"
    "CREATE INDEX groups_by_user ON rollup_groups (\"user\");"
    "CREATE INDEX groups_by_account ON rollup_groups (account, \"user\");"
    "CREATE TABLE gpu_types (name TEXT PRIMARY KEY, has_shown_use INTEGER NOT NULL,"
    "    most_memory INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER) WITHOUT ROWID;"
    "CREATE TABLE log_queue (position INTEGER PRIMARY KEY, line TEXT NOT NULL);"
    "CREATE TABLE notes (bit INTEGER PRIMARY KEY, code TEXT NOT NULL);";

/* From format 1 to 2, and so on. A new store goes the same way. Readers never migrate, so they must
 * read every format. */
static const char *const MIGRATIONS[] = {
    "CREATE TABLE node_summaries (job_id INTEGER NOT NULL, start REAL NOT NULL, node TEXT NOT NULL,"
    "    received INTEGER NOT NULL, summary TEXT NOT NULL, UNIQUE (job_id, start, node));"
    "CREATE TABLE feeds (store_id INTEGER PRIMARY KEY, through INTEGER NOT NULL,"
    "    cluster TEXT NOT NULL, host TEXT NOT NULL, heard_at INTEGER NOT NULL);"
    "CREATE INDEX jobs_without_submit ON jobs (id_base, id_part, start_time, submit_time)"
    "    WHERE submit_time IS NULL;",
};

bool schema_check_format(struct store *store, GError **error)
{
    if (!database_ask(store, store->engine->get_format, &store->format, error))
        return false;
    if (store->format > FORMAT_VERSION)
        return fail_as(error, ERROR_STORE_UNUSABLE,
                       "%s has format %" PRId64
                       ", newer than this jobeff's %d, and is left untouched: upgrade jobeff",
                       store->name, store->format, FORMAT_VERSION);
    return store->format > 0 ||
           fail_as(error, ERROR_STORE_UNUSABLE,
                   "%s has lost the number of its format, and is left untouched", store->name);
}

bool schema_check(struct store *store, GError **error)
{
    /* Tables first: once there are any, the rest is set. */
    int64_t tables, is_ours;
    if (!database_ask(store, store->engine->count_tables, &tables, error) ||
        !database_ask(store, store->engine->is_jobeffs, &is_ours, error))
        return false;
    if (tables > 0 && !is_ours)
        return fail_as(error, ERROR_STORE_UNUSABLE,
                       "%s is not a jobeff database, and is left untouched", store->name);
    return tables == 0 || schema_check_format(store, error);
}

bool store_is_up_to_date(const struct store *store)
{
    return store->format == FORMAT_VERSION;
}

static void append_first_format(GString *sql)
{
    static const char *const types[] = {
        [AS_INTEGER] = "INTEGER", [AS_REAL] = "REAL", [AS_TEXT] = "TEXT"};
    g_string_append(sql, "CREATE TABLE jobs (\n");
    for (const struct field *field = record_fields; field < record_fields + FIELD_COUNT; field++)
        g_string_append_printf(sql, "  \"%s\" %s,\n", field->name, types[field_storage(field)]);
    g_string_append(
        sql, "  id_base INTEGER NOT NULL,\n  id_part INTEGER NOT NULL,\n"
             "  origin INTEGER NOT NULL,\n  logged INTEGER NOT NULL,\n  run INTEGER PRIMARY KEY);");
    g_string_append(sql, OTHER_TABLES);
}

static _Thread_local struct {
    migration_watcher_f watch;
    void *context;
} watcher;

void store_watch_migrations(migration_watcher_f watch, void *context)
{
    watcher.watch = watch;
    watcher.context = context;
}

struct recount {
    struct store *store;
    int64_t runs;
};

static bool recount_run(const struct record *record, void *context, GError **error)
{
    struct recount *recount = context;
    if (watcher.watch && recount->runs % RUNS_PER_WATCH == 0)
        watcher.watch(recount->runs, watcher.context);
    recount->runs++;
    return rollup_count_in_summed_cubes(recount->store, record, error);
}

static bool fill_summed_cubes(struct store *store, GError **error)
{
    struct query *all = query_create();
    all->in_any_order = true;
    memcpy(all->wanted, totals_fields, sizeof all->wanted);
    all->wanted[FIELD_end_time] = true;
    for (int i = 0; i < CUBES[OWNER_CUBE].field_count; i++)
        all->wanted[CUBES[OWNER_CUBE].fields[i]] = true;
    bool filled = store_scan(store, all, recount_run, &(struct recount){store, 0}, error);
    query_destroy(all);
    return filled;
}

static bool migrate(struct store *store, GError **error)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    if (store->format == 0)
        append_first_format(g_string_append(sql, store->engine->before_tables));
    for (int64_t format = MAX(store->format, 1); format < FORMAT_VERSION; format++)
        g_string_append(sql, MIGRATIONS[format - 1]);
    for (int bit = 0; bit < NOTE_COUNT; bit++)
        g_string_append_printf(sql, "INSERT INTO notes VALUES (%d, '%s') ON CONFLICT DO NOTHING;",
                               1 << bit, record_notes[bit].code);
    bool lacks_summed_cubes = store->format == 1;
    store->format = FORMAT_VERSION;
    /* Nobody watches an index being built, so the recount first brings the runs into the cache. */
    return (!lacks_summed_cubes || fill_summed_cubes(store, error)) &&
           database_execute(store, sql->str, error) &&
           store->engine->set_format(store, FORMAT_VERSION, error);
}

bool schema_update(struct store *store, GError **error)
{
    /* Checked again under the lock, since another process may have got here first. */
    return store_is_up_to_date(store) || (store_begin(store, error) && schema_check(store, error) &&
                                          migrate(store, error) && store_commit(store, error));
}
