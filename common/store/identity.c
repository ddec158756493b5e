#include "common/store/identity.h"

#include "common/store/rollup_groups.h"

#include <time.h>

/* Parameters: 1 id_base, 2 id_part, then IDENTIFYING in order. A run stored with no cluster may
 * be any cluster's. Cancelled ranges of one array differ only in their raw id. */
static const enum field_id IDENTIFYING[] = {
    FIELD_cluster,         FIELD_job_id, FIELD_submit_time, FIELD_start_time,
    FIELD_elapsed_seconds, FIELD_state,  FIELD_end_time};
#define FIND "SELECT run, origin, logged FROM jobs WHERE cluster IN (?3, '') AND "
#define BY_ID "id_base = ?1 AND id_part = ?2 AND coalesce(job_id = ?4, TRUE) AND "
/* An end worked out from a start can be a little off, and runs of one id do not overlap. */
#define SAME_END "coalesce(abs(end_time - ?9) <= ?7 / 2, end_time = ?9, TRUE)"
#define SAME_COURSE "coalesce(elapsed_seconds = ?7 AND state = ?8, elapsed_seconds = ?7, TRUE)"
#define STAND_INS "coalesce(start_time = ?6, " SAME_END " AND " SAME_COURSE ")"

static const char BY_SUBMIT[] = FIND BY_ID "submit_time = ?5";
static const char STORED_WITH_SUBMIT[] = FIND BY_ID "submit_time IS NOT NULL AND " STAND_INS;

/* Under scrontab one id has thousands of runs, so where a start is known an index finds it. */
#define NO_SUBMIT FIND BY_ID "submit_time IS NULL AND "
static const char STORED_WITHOUT_SUBMIT[] = NO_SUBMIT STAND_INS;
static const char STORED_WITH_ONLY_START[] = NO_SUBMIT "start_time = ?6";
static const char STORED_WITH_NEITHER[] = NO_SUBMIT "start_time IS NULL AND " STAND_INS;
static const char STORED_WITH_BOTH[] =
    FIND BY_ID "submit_time <= ?6 AND start_time = ?6 ORDER BY submit_time DESC LIMIT 1";

static const char BY_RAW_ID[] =
    FIND "job_id = ?4 AND id_part >= 0 AND coalesce(submit_time = ?5, " STAND_INS ")";

/* Whether the id is in use at all, as most new runs' ids are not. */
static const char ID_IN_USE[] = "SELECT 1 FROM jobs WHERE id_base = ?1 AND id_part = ?2 LIMIT 1";

static const char HIGHEST_BASE[] = "SELECT max(id_base) FROM jobs";
static const char HIGHEST_PART[] =
    "SELECT max(id_part) FROM jobs WHERE id_base = (SELECT max(id_base) FROM jobs)";
static const char HIGHEST_RAW[] = "SELECT max(job_id) FROM jobs WHERE id_part >= 0";

/* Of up to SCREENED runs, by their place, id_base, id_part, raw id and cluster, the first whose id
 * is in use in any of its forms. PostgreSQL could answer EXISTS by reading the whole table. */
#define IN_USE(condition) \
    "(SELECT 1 FROM jobs WHERE " condition " AND cluster IN (column5, '') LIMIT 1) IS NOT NULL"
/* clang-format off */
static const char FIRST_IN_USE[] =
    "SELECT min(column1) FROM (VALUES " FOUR_TIMES(FOUR_TIMES("(?,?,?,?,?)")) ") AS asked"
    " WHERE " IN_USE("id_base = column2 AND id_part = column3")
    " OR " IN_USE("id_base = column4 AND id_part = -1")
    " OR " IN_USE("job_id = column4 AND id_part >= 0");
/* clang-format on */
G_STATIC_ASSERT(SCREENED == 4 * 4 && NO_PART == -1);

static const char RUNS_OF_ID[] =
    "SELECT run, origin, logged, submit_time, start_time, end_time, elapsed_seconds, cpu_seconds,"
    " state FROM jobs WHERE id_base = ?1 AND id_part = ?2 AND cluster IN (?3, '') LIMIT 2";

struct job_id identity_of(const struct record *record)
{
    struct job_id id;
    job_id_parse(record->id, &id);
    return id;
}

static void bind_id(struct statement *statement, int position, struct job_id id)
{
    bind_integer(statement, position, id.base);
    bind_integer(statement, position + 1, id.part);
}

/* A pruning may have deleted the last rows. */
static bool load_last_row(struct store *store, GError **error)
{
    if (!store_last_row(store, &store->highest.run, error) ||
        !rollup_groups_heed_pruning(store, error))
        return false;
    store->highest.run = MAX(store->highest.run, store->last_row_at_pruning);
    return true;
}

/* History mostly comes in order of id, and an id above all others needs no look-up. */
static bool load_highest(struct store *store, GError **error)
{
    struct highest_ids *highest = &store->highest;
    if (!store->in_transaction) {
        *highest = (struct highest_ids){false, INT64_MAX, INT64_MAX, INT64_MAX, UNKNOWN};
        return true;
    }
    highest->loaded =
        highest->loaded ||
        (database_ask(store, HIGHEST_BASE, &highest->base, error) &&
         database_ask(store, HIGHEST_PART, &highest->part, error) &&
         database_ask(store, HIGHEST_RAW, &highest->raw, error) && load_last_row(store, error));
    return highest->loaded;
}

static bool is_above(struct job_id id, const struct highest_ids *highest)
{
    return id.base > highest->base || (id.base == highest->base && id.part > highest->part);
}

int64_t identity_add(struct store *store, struct job_id id, const struct record *record)
{
    struct highest_ids *highest = &store->highest;
    if (is_above(id, highest)) {
        highest->base = id.base;
        highest->part = id.part;
    }
    if (id.part >= 0)
        highest->raw = MAX(highest->raw, record->job_id);
    return ++highest->run;
}

static struct statement *bound(struct store *store, const char *sql, struct job_id id,
                               const struct record *record, GError **error)
{
    struct statement *statement = database_statement(store, sql, error);
    bind_id(statement, 1, id);
    for (int i = 3; statement && i <= statement->parameter_count; i++)
        bind_field(statement, i, record, &record_fields[IDENTIFYING[i - 3]]);
    return statement;
}

static struct stored_run current_run(struct statement *statement)
{
    return (struct stored_run){
        .exists = true,
        .row = column_integer(statement, 0),
        .origin = (enum origin)column_integer(statement, 1),
        .logged = column_integer(statement, 2),
    };
}

/* Does nothing once the run is found. */
static bool look(struct store *store, const char *sql, struct job_id id,
                 const struct record *record, struct stored_run *found, GError **error)
{
    if (found->exists)
        return true;
    struct statement *statement = bound(store, sql, id, record, error);
    if (statement_next(statement, error))
        *found = current_run(statement);
    return statement_end(statement);
}

/* Sets the two times that differ, if the runs are alike but for a zone's offset. */
static bool are_twins(const struct record *a, const struct record *b, int64_t times[2])
{
    bool by_submit = known(a->submit_time) && known(b->submit_time);
    bool by_start = known(a->start_time) && known(b->start_time);
    times[0] = by_submit ? a->submit_time : by_start ? a->start_time : a->end_time;
    times[1] = by_submit ? b->submit_time : by_start ? b->start_time : b->end_time;
    return known(times[0]) && known(times[1]) && llabs(times[0] - times[1]) < DAY &&
           (times[0] - times[1]) % QUARTER_HOUR == 0 && known(a->elapsed_seconds) &&
           a->elapsed_seconds == b->elapsed_seconds &&
           !(fabs(a->cpu_seconds - b->cpu_seconds) > 2) && !may_run_again(a) && !may_run_again(b);
}

/* In the hour that repeats when clocks go back, two times have one spelling. */
static bool read_the_same(const int64_t times[2])
{
    struct tm a, b;
    localtime_r(&(time_t){times[0]}, &a);
    localtime_r(&(time_t){times[1]}, &b);
    return times[0] + a.tm_gmtoff == times[1] + b.tm_gmtoff;
}

/* Only a job's sole run can have a twin: scrontab runs one id at exact intervals. */
static bool look_for_twin(struct store *store, const struct record *record, enum origin origin,
                          struct stored_run *found, GError **error)
{
    static const enum field_id compared[] = {FIELD_submit_time, FIELD_start_time,
                                             FIELD_end_time,    FIELD_elapsed_seconds,
                                             FIELD_cpu_seconds, FIELD_state};
    struct statement *statement = bound(store, RUNS_OF_ID, identity_of(record), record, error);
    struct stored_run only = {0};
    int64_t times[2] = {0};
    if (statement_next(statement, error)) {
        struct record stored;
        for (int i = 0; i < (int)G_N_ELEMENTS(compared); i++)
            column_field(statement, 3 + i, &stored, &record_fields[compared[i]]);
        only = current_run(statement);
        only.exists = are_twins(record, &stored, times) && !statement_next(statement, error);
    }
    if (!statement_end(statement))
        return false;
    if (!only.exists || only.row > store->last_row_at_open ||
        (!is_from_file(origin) && !is_from_file(only.origin)))
        return true;
    if (is_from_file(origin) && !read_the_same(times) && !store->forgives_zones)
        return fail(
            error,
            "job %s is already stored with times %g hours %s, so this would count it twice: "
            "set TZ to the zone in which the file was written",
            record->id, (double)llabs(times[1] - times[0]) / 3600,
            times[1] > times[0] ? "later" : "earlier");
    *found = only;
    return true;
}

static bool look_without_submit(struct store *store, struct job_id id, const struct record *record,
                                struct stored_run *found, GError **error)
{
    if (!known(record->start_time))
        return look(store, STORED_WITHOUT_SUBMIT, id, record, found, error);
    return look(store, STORED_WITH_ONLY_START, id, record, found, error) &&
           look(store, STORED_WITH_NEITHER, id, record, found, error);
}

static bool look_under(struct store *store, struct job_id id, const struct record *record,
                       bool *in_use, struct stored_run *found, GError **error)
{
    int64_t any = UNKNOWN;
    if (!is_above(id, &store->highest) &&
        !statement_integer(bound(store, ID_IN_USE, id, record, error), &any, error))
        return false;
    if (!(*in_use = known(any)))
        return true;
    if (known(record->submit_time))
        return look(store, BY_SUBMIT, id, record, found, error) &&
               look_without_submit(store, id, record, found, error);
    return look_without_submit(store, id, record, found, error) &&
           look(store, STORED_WITH_BOTH, id, record, found, error) &&
           look(store, STORED_WITH_SUBMIT, id, record, found, error);
}

/* A task or part goes by its raw id in slurmdbd's placeholder row, and in a file with no JobID. */
bool identity_find(struct store *store, const struct record *record, enum origin origin,
                   struct stored_run *found, GError **error)
{
    struct job_id id = identity_of(record), raw = {.base = record->job_id, .part = NO_PART};
    bool in_use, raw_in_use;
    *found = (struct stored_run){0};
    if (!load_highest(store, error) || !look_under(store, id, record, &in_use, found, error))
        return false;
    if (!found->exists && known(record->job_id) &&
        !(id.separator ? look_under(store, raw, record, &raw_in_use, found, error)
                       : record->job_id > store->highest.raw ||
                             look(store, BY_RAW_ID, id, record, found, error)))
        return false;
    return found->exists || !in_use || look_for_twin(store, record, origin, found, error);
}

bool identity_count_new(struct store *store, const struct record *records, size_t count,
                        size_t *new_runs, GError **error)
{
    if (!load_highest(store, error))
        return false;
    struct statement *statement = database_statement(store, FIRST_IN_USE, error);
    for (int i = 0, position = 1; i < SCREENED; i++, position += 5) {
        const struct record *record = &records[MIN((size_t)i, count - 1)];
        bind_integer(statement, position, i);
        bind_id(statement, position + 1, identity_of(record));
        bind_integer(statement, position + 3, record->job_id);
        bind_text(statement, position + 4, record->cluster);
    }
    int64_t first;
    bool asked = statement_integer(statement, &first, error);
    *new_runs = (size_t)known_or(first, (int64_t)count);
    return asked;
}

bool store_find(struct store *store, const struct record *record, struct stored_run *found,
                GError **error)
{
    return identity_find(store, record, ORIGIN_SLURMDBD, found, error);
}
