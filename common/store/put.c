/* Adding a run to the store, once, from the best source that has it. */
#include "common/formulas.h"
#include "common/json.h"
#include "common/store/identity.h"
#include "common/store/rollup_write.h"

#define X(name, kind, help) "\"" #name "\","
static const char LOAD[] = "SELECT " RECORD_FIELDS(X) " run FROM jobs WHERE run = ?1";
#undef X
#define X(name, kind, help) "?,"
static const char INSERT[] = "INSERT INTO jobs VALUES (" RECORD_FIELDS(X) " ?, ?, ?, ?, NULL)";
#undef X
static const char DELETE[] = "DELETE FROM jobs WHERE run = ?1";
static const char SET_LOGGED[] = "UPDATE jobs SET logged = 1 WHERE run = ?1";
static const char NOTE_CLUSTER[] = "INSERT OR IGNORE INTO clusters VALUES (?1)";
static const char QUEUE_LINE[] = "INSERT INTO log_queue (line) VALUES (?1)";

static bool run_on_row(struct store *store, const char *sql, int64_t row, GError **error)
{
    sqlite3_stmt *statement = database_statement(store, sql, error);
    if (!statement)
        return false;
    sqlite3_bind_int64(statement, 1, row);
    return database_finish(store, statement, error);
}

static bool load(struct store *store, int64_t row, struct record *record, GStringChunk *texts,
                 GError **error)
{
    sqlite3_stmt *statement = database_statement(store, LOAD, error);
    if (!statement)
        return false;
    sqlite3_bind_int64(statement, 1, row);
    bool loaded = sqlite3_step(statement) == SQLITE_ROW || database_fail(store, error);
    for (int i = 0; loaded && i < FIELD_COUNT; i++)
        database_read_field(statement, i, record, &record_fields[i]);
    if (loaded)
        record_keep_texts(record, texts);
    sqlite3_reset(statement);
    return loaded;
}

static bool note_cluster(struct store *store, const char *cluster, GError **error)
{
    if (!*cluster || g_strcmp0(cluster, store->noted_cluster) == 0)
        return true;
    sqlite3_stmt *statement = database_statement(store, NOTE_CLUSTER, error);
    if (!statement)
        return false;
    sqlite3_bind_text(statement, 1, cluster, -1, SQLITE_STATIC);
    store->noted_cluster = g_intern_string(cluster);
    return database_finish(store, statement, error);
}

static bool insert(struct store *store, const struct record *record, enum origin origin,
                   bool logged, GError **error)
{
    sqlite3_stmt *statement = database_statement(store, INSERT, error);
    if (!statement)
        return false;
    sqlite3_clear_bindings(statement);
    for (int i = 0; i < FIELD_COUNT; i++)
        if (field_is_known(record, &record_fields[i]))
            database_bind_field(statement, i + 1, record, &record_fields[i]);
    identity_add(store, statement, FIELD_COUNT + 1, record);
    sqlite3_bind_int(statement, FIELD_COUNT + 3, (int)origin);
    sqlite3_bind_int(statement, FIELD_COUNT + 4, logged);
    return database_finish(store, statement, error) &&
           note_cluster(store, record->cluster, error) && rollup_count(store, record, 1, error);
}

static bool queue_line(struct store *store, const struct record *record, GError **error)
{
    sqlite3_stmt *statement = database_statement(store, QUEUE_LINE, error);
    if (!statement)
        return false;
    g_autoptr(GString) line = g_string_sized_new(2048);
    json_append_record(line, record);
    sqlite3_bind_text(statement, 1, line->str, (int)line->len, SQLITE_STATIC);
    return database_finish(store, statement, error);
}

static int known_fields(const struct record *record)
{
    int count = 0;
    for (int i = 0; i < FIELD_COUNT; i++)
        count += field_is_known(record, &record_fields[i]);
    return count - !*record->cluster; /* an unknown cluster is empty, not null */
}

static bool is_better(const struct record *record, enum origin origin, const struct record *old,
                      enum origin old_origin)
{
    /* A file without usage columns cannot tell whether a run is still incomplete. */
    if (old_origin == ORIGIN_INCOMPLETE && is_from_file(origin))
        return known(record->memory_peak_bytes);
    if (origin != old_origin)
        return origin > old_origin;
    if (is_from_file(origin)) /* sacct -T clips runs */
        return known(old->elapsed_seconds) && record->elapsed_seconds > old->elapsed_seconds;
    return (origin == ORIGIN_INCOMPLETE && record->cpu_seconds > old->cpu_seconds) ||
           known_fields(record) > known_fields(old);
}

/* Makes `stored` the best record of the run, and returns whether that changed it. Two files may
 * each have columns that the other lacks. */
static bool improve(struct record *stored, enum origin stored_origin, const struct record *record,
                    enum origin origin)
{
    struct record old = *stored;
    bool two_files = is_from_file(origin) && is_from_file(stored_origin);
    if (is_better(record, origin, &old, stored_origin)) {
        *stored = record_amend(&old, record, two_files);
        return true;
    }
    if (two_files)
        *stored = record_amend(record, &old, true);
    return known_fields(stored) > known_fields(&old);
}

static bool amend(struct store *store, const struct record *record, enum origin origin, bool log,
                  const struct stored_run *found, enum put_outcome *outcome, GError **error)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    struct record best;
    if (!load(store, found->row, &best, texts, error))
        return false;
    struct record old = best;
    bool needs_line = log && !found->logged;
    *outcome = improve(&best, found->origin, record, origin) ? PUT_AMENDED : PUT_UNCHANGED;
    if (*outcome == PUT_AMENDED) {
        if (!run_on_row(store, DELETE, found->row, error) ||
            !rollup_count(store, &old, -1, error) ||
            !insert(store, &best, MAX(origin, found->origin), log || found->logged, error))
            return false;
    } else if (needs_line && !run_on_row(store, SET_LOGGED, found->row, error)) {
        return false;
    }
    return !needs_line || queue_line(store, &best, error);
}

bool store_put(struct store *store, const struct record *record, enum origin origin, bool log,
               enum put_outcome *outcome, GError **error)
{
    struct stored_run found;
    if (!identity_find(store, record, origin, &found, error))
        return false;
    if (record->notes & NOTE_INCOMPLETE)
        origin = ORIGIN_INCOMPLETE;
    else if (is_from_nodes(record))
        origin = ORIGIN_NODES;
    if (found.exists)
        return amend(store, record, origin, log, &found, outcome, error);
    *outcome = PUT_ADDED;
    return insert(store, record, origin, log, error) && (!log || queue_line(store, record, error));
}
