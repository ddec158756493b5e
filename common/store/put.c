/* Adding a run to the store, once, from the best source that has it. */
#include "common/formulas.h"
#include "common/json.h"
#include "common/store/identity.h"
#include "common/store/insert.h"
#include "common/store/rollup_write.h"
#include "common/store/rows.h"

static const char LOAD[] = SELECT_ROWS "WHERE run = ?1";
static const char SET_LOGGED[] = "UPDATE jobs SET logged = 1 WHERE run = ?1";
static const char QUEUE_LINE[] = "INSERT INTO log_queue (line) VALUES (?1)";

static struct statement *about_row(struct store *store, const char *sql, int64_t row,
                                   GError **error)
{
    struct statement *statement = database_statement(store, sql, error);
    bind_integer(statement, 1, row);
    return statement;
}

static bool queue_line(struct store *store, const struct record *record, GError **error)
{
    struct statement *statement = database_statement(store, QUEUE_LINE, error);
    g_autoptr(GString) line = g_string_sized_new(2048);
    json_append_record(line, record);
    bind_text(statement, 1, line->str);
    return statement_run(statement, error);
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
    AUTO_ROWS stored = rows_create();
    if (!rows_load(&stored, about_row(store, LOAD, found->row, error), error))
        return false;
    struct record old = g_array_index(stored.records, struct record, 0), best = old;
    bool needs_line = log && !found->logged;
    *outcome = improve(&best, found->origin, record, origin) ? PUT_AMENDED : PUT_UNCHANGED;
    if (*outcome == PUT_AMENDED) {
        struct inserts inserts = {0};
        if (!rows_delete(store, &found->row, 1, error) || !rollup_count(store, &old, -1, error) ||
            !inserts_add(store, &inserts, &best, MAX(origin, found->origin), log || found->logged,
                         error) ||
            !inserts_flush(store, &inserts, error))
            return false;
    } else if (needs_line &&
               !statement_run(about_row(store, SET_LOGGED, found->row, error), error)) {
        return false;
    }
    return !needs_line || queue_line(store, &best, error);
}

static enum origin origin_of(const struct record *record, enum origin source)
{
    return record->notes & NOTE_INCOMPLETE ? ORIGIN_INCOMPLETE
           : is_from_nodes(record)         ? ORIGIN_NODES
                                           : source;
}

static bool put(struct store *store, struct inserts *inserts, const struct record *record,
                enum origin source, bool log, enum put_outcome *outcome, GError **error)
{
    struct stored_run found;
    if ((inserts_may_have(inserts, record) && !inserts_flush(store, inserts, error)) ||
        !identity_find(store, record, source, &found, error))
        return false;
    if (found.exists)
        return amend(store, record, origin_of(record, source), log, &found, outcome, error);
    *outcome = PUT_ADDED;
    return inserts_add(store, inserts, record, origin_of(record, source), log, error) &&
           (!log || queue_line(store, record, error));
}

bool store_put(struct store *store, const struct record *record, enum origin origin, bool log,
               enum put_outcome *outcome, GError **error)
{
    struct inserts inserts = {0};
    return put(store, &inserts, record, origin, log, outcome, error) &&
           inserts_flush(store, &inserts, error);
}

bool store_put_many(struct store *store, const struct record *records, const enum origin *origins,
                    size_t count, int64_t outcomes[PUT_OUTCOME_COUNT], GError **error)
{
    struct inserts inserts = {0};
    size_t new_runs = 0;
    for (size_t i = 0; i < count; i++) {
        /* A server is asked about several at once, since most need no closer look. */
        if (store->engine->is_remote && i % SCREENED == 0 &&
            (!inserts_flush(store, &inserts, error) ||
             !identity_count_new(store, records + i, MIN(count - i, SCREENED), &new_runs, error)))
            return false;
        if (i % SCREENED < new_runs && inserts_may_have(&inserts, &records[i]))
            new_runs = 0;
        enum put_outcome outcome = PUT_ADDED;
        if (i % SCREENED < new_runs
                ? !inserts_add(store, &inserts, &records[i], origin_of(&records[i], origins[i]),
                               false, error)
                : !put(store, &inserts, &records[i], origins[i], false, &outcome, error))
            return false;
        outcomes[outcome]++;
    }
    return inserts_flush(store, &inserts, error);
}
