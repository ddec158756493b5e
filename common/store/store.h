/* The store: a directory with jobs.db, the commit point, and jobs.jsonl, which follows it; or the
 * same tables in PostgreSQL. */
#pragma once

#include "common/error.h"
#include "common/record.h"

#define STORE_DATABASE "jobs.db"
#define STORE_LOG "jobs.jsonl"

struct store;

enum store_access { STORE_READ, STORE_WRITE /* creates what is missing */ };

/* A damaged, foreign or newer database fails with ERROR_STORE_UNUSABLE and is left untouched. */
struct store *store_open(const char *location, enum store_access access, GError **error);

/* Whether the location is a PostgreSQL URL, which may hold a password, rather than a directory. */
bool store_is_remote(const char *location);

/* For such a URL, with passwords from this file rather than libpq's usual one. */
struct store *store_open_remote(const char *url, const char *password_file,
                                enum store_access access, GError **error);

/* For messages. */
const char *store_name(const struct store *store);

/* Whether opening it to write would leave its format as it is. */
bool store_is_up_to_date(const struct store *store);

/* Called again and again while this thread migrates a store, which can take minutes: with the runs
 * done so far, first 0. */
typedef void (*migration_watcher_f)(int64_t runs, void *context);
void store_watch_migrations(migration_watcher_f watch, void *context);

/* An empty store that vanishes when closed, and spills to $TMPDIR if it grows. */
struct store *store_open_temporary(GError **error);

void store_close(struct store *store);

/* Trades memory, and the last commits in a power cut, for speed. */
bool store_prepare_for_bulk(struct store *store, GError **error);

/* The name of the cluster if all its named runs are of one, else "". Free with g_free. */
char *store_only_cluster(struct store *store, GError **error);

/* Creates the directory if it is missing, and refuses one on NFS. */
bool store_prepare_directory(const char *directory, GError **error);

/* Opens a file of the store for writing, creating it with the store's owner and mode. */
int store_open_file(const char *directory, const char *name, int flags, GError **error);

/* Writes happen between begin and commit. A second begin does nothing. After a failure, roll back.
 */
bool store_begin(struct store *store, GError **error);
void store_rollback(struct store *store);
bool store_commit(struct store *store, GError **error);

/* Makes every later read see the store as the first one does, until it is closed. */
bool store_hold_still(struct store *store, GError **error);

/* Named numbers that last across restarts. One that was never set reads UNKNOWN. */
bool store_get_mark(struct store *store, const char *name, int64_t *value, GError **error);
bool store_set_mark(struct store *store, const char *name, int64_t value, GError **error);

/* The recorder leaves alone runs that ended before this. */
#define MARK_RECORDING_SINCE "recording_since"

/* When the last finished sweep began. */
#define MARK_SWEPT_AT "swept_at"

/* No feed brings back runs that ended before this. */
#define MARK_PRUNED_BEFORE "pruned_before"
#define MARK_LAST_ROW_AT_PRUNING "last_row_at_pruning"

/* From poorest to richest. The numbers are stored. */
enum origin {
    ORIGIN_INCOMPLETE = 0,
    ORIGIN_ROUGH_FILE = 1,   /* with neither the allocation nor the steps' total memory */
    ORIGIN_PARTIAL_FILE = 2, /* with one of them */
    ORIGIN_FILE = 3,
    ORIGIN_SLURMDBD = 4,
    ORIGIN_NODES = 5,
};

static inline bool is_from_file(enum origin origin)
{
    return origin >= ORIGIN_ROUGH_FILE && origin <= ORIGIN_FILE;
}

struct stored_run {
    bool exists;
    int64_t row;
    bool logged; /* the log has its line, or will have */
    enum origin origin;
};

/* Whether accounting has nothing more to add to it. */
static inline bool stored_run_is_done(const struct stored_run *run)
{
    return run->logged && run->origin != ORIGIN_INCOMPLETE;
}

/* Looks a run up by its identity. */
bool store_find(struct store *store, const struct record *record, struct stored_run *found,
                GError **error);

enum put_outcome { PUT_ADDED, PUT_AMENDED, PUT_UNCHANGED, PUT_OUTCOME_COUNT };

/* Adds the run, or amends a poorer record of it. With `log`, also queues its line for the log,
 * unless it has had one. */
bool store_put(struct store *store, const struct record *record, enum origin origin, bool log,
               enum put_outcome *outcome, GError **error);

/* The same for several, none of them logged. Adds to the count of each outcome. */
bool store_put_many(struct store *store, const struct record *records, const enum origin *origins,
                    size_t count, int64_t outcomes[PUT_OUTCOME_COUNT], GError **error);

/* The end time of the count-th run that ended after `time`; UNKNOWN if there are fewer. */
bool store_nth_end_after(struct store *store, int64_t time, int64_t count, int64_t *end_time,
                         GError **error);

/* The latest end time; UNKNOWN in an empty store. */
bool store_newest_end(struct store *store, int64_t *end_time, GError **error);

bool store_count_incomplete(struct store *store, int64_t *count, GError **error);

/* The highest number of a row; 0 in an empty store. A run gets a new one when it is amended. */
bool store_last_row(struct store *store, int64_t *row, GError **error);
