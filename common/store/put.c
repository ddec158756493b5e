/* Adding a run to the store, once, from the best source that has it. */
#include "common/formulas.h"
#include "common/job_id.h"
#include "common/json.h"
#include "common/store/database.h"

/* Cancelled ranges of one array share an id and a submit time, but not a raw id. */
static const char FIND[] = "SELECT run, origin, logged FROM jobs"
                           " WHERE id_base = ?1 AND id_part = ?2 AND submit_time IS ?3"
                           " AND cluster = ?4 AND coalesce(job_id = ?5, 1)";

#define X(name, kind, help) "\"" #name "\","
static const char LOAD[] = "SELECT " RECORD_FIELDS(X) " run FROM jobs WHERE run = ?1";
#undef X
#define X(name, kind, help) "?,"
static const char INSERT[] = "INSERT INTO jobs VALUES (" RECORD_FIELDS(X) " ?, ?, ?, ?, NULL)";
#undef X
static const char DELETE[] = "DELETE FROM jobs WHERE run = ?1";
static const char SET_LOGGED[] = "UPDATE jobs SET logged = 1 WHERE run = ?1";
static const char QUEUE_LINE[] = "INSERT INTO log_queue (line) VALUES (?1)";

static struct job_id id_of(const struct record *record)
{
    struct job_id id;
    job_id_parse(record->id, &id);
    return id;
}

static void bind_id(sqlite3_stmt *statement, int position, struct job_id id)
{
    sqlite3_bind_int64(statement, position, id.base);
    sqlite3_bind_int64(statement, position + 1, id.part);
}

static bool find_as(struct store *store, struct job_id id, const struct record *record,
                    struct stored_run *found, int64_t *row, GError **error)
{
    static const enum field_id identity[] = {FIELD_submit_time, FIELD_cluster, FIELD_job_id};
    sqlite3_stmt *statement = database_statement(store, FIND, error);
    if (!statement)
        return false;
    bind_id(statement, 1, id);
    for (int i = 0; i < (int)G_N_ELEMENTS(identity); i++)
        database_bind_field(statement, i + 3, record, &record_fields[identity[i]]);
    int status = sqlite3_step(statement);
    *found = (struct stored_run){.exists = status == SQLITE_ROW};
    if (found->exists) {
        *row = sqlite3_column_int64(statement, 0);
        found->origin = (enum origin)sqlite3_column_int(statement, 1);
        found->logged = sqlite3_column_int(statement, 2);
    }
    bool done = found->exists || status == SQLITE_DONE || database_fail(store, error);
    sqlite3_reset(statement);
    return done;
}

/* A run recorded from slurmdbd's placeholder row went by its raw id. */
static bool find(struct store *store, const struct record *record, struct stored_run *found,
                 int64_t *row, GError **error)
{
    struct job_id id = id_of(record), raw = {.base = record->job_id, .part = NO_PART};
    if (!find_as(store, id, record, found, row, error))
        return false;
    return found->exists || !id.separator || !known(raw.base) ||
           find_as(store, raw, record, found, row, error);
}

bool store_find(struct store *store, const struct record *record, struct stored_run *found,
                GError **error)
{
    int64_t row;
    return find(store, record, found, &row, error);
}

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

static bool insert(struct store *store, const struct record *record, enum origin origin,
                   bool logged, GError **error)
{
    sqlite3_stmt *statement = database_statement(store, INSERT, error);
    if (!statement)
        return false;
    for (int i = 0; i < FIELD_COUNT; i++)
        database_bind_field(statement, i + 1, record, &record_fields[i]);
    bind_id(statement, FIELD_COUNT + 1, id_of(record));
    sqlite3_bind_int(statement, FIELD_COUNT + 3, (int)origin);
    sqlite3_bind_int(statement, FIELD_COUNT + 4, logged);
    return database_finish(store, statement, error);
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
    return count;
}

static bool is_better(const struct record *record, enum origin origin, const struct record *old,
                      enum origin old_origin)
{
    if (origin != old_origin)
        return origin > old_origin;
    if (origin == ORIGIN_INCOMPLETE && record->cpu_seconds > old->cpu_seconds)
        return true;
    return known_fields(record) > known_fields(old);
}

static bool amend(struct store *store, const struct record *record, enum origin origin, bool log,
                  const struct stored_run *found, int64_t row, enum put_outcome *outcome,
                  GError **error)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    struct record best;
    if (!load(store, row, &best, texts, error))
        return false;
    bool needs_line = log && !found->logged;
    *outcome = is_better(record, origin, &best, found->origin) ? PUT_AMENDED : PUT_UNCHANGED;
    if (*outcome == PUT_AMENDED) {
        best = record_amend(&best, record);
        if (!run_on_row(store, DELETE, row, error) ||
            !insert(store, &best, origin, log || found->logged, error))
            return false;
    } else if (needs_line && !run_on_row(store, SET_LOGGED, row, error)) {
        return false;
    }
    return !needs_line || queue_line(store, &best, error);
}

bool store_put(struct store *store, const struct record *record, enum origin origin, bool log,
               enum put_outcome *outcome, GError **error)
{
    struct stored_run found;
    int64_t row = 0;
    if (record->notes & NOTE_INCOMPLETE)
        origin = ORIGIN_INCOMPLETE;
    if (!find(store, record, &found, &row, error))
        return false;
    if (found.exists)
        return amend(store, record, origin, log, &found, row, outcome, error);
    *outcome = PUT_ADDED;
    return insert(store, record, origin, log, error) && (!log || queue_line(store, record, error));
}
