#include "plugin/recorder/sweep.h"

#define MARK_SETTLED "settled_until"
#define MARK_WEEK_SWEPT "week_swept_at"

#define OVERLAP_SECONDS 300
#define CLOCK_SKEW_SECONDS 5
#define FIRST_INTERVAL (250 * G_TIME_SPAN_MILLISECOND)
#define PAUSE_ABOVE_WAITING 20000
#define BACKLOG_ABOVE_WAITING 1000

/* However often it is hurried, the sweep takes at most this share of the time. */
#define REST_PER_WORK 10

struct pass {
    bool active;
    int64_t next, end; /* what is left of the range */
    int64_t started;   /* wall clock */
    int64_t newest_end;
    int64_t effort; /* microseconds */
};

struct sweep {
    struct slurmdbd *slurmdbd;
    struct waiting *waiting;
    struct pass recent, week;
    int64_t newest_end_of_last_pass;
    int64_t due, not_before, interval, usual_interval;
};

struct listing {
    struct sweep *sweep;
    struct pass *pass;
    struct store *store;
};

struct sweep *sweep_create(struct slurmdbd *slurmdbd, struct waiting *waiting,
                           double interval_seconds)
{
    struct sweep *sweep = g_new(struct sweep, 1);
    *sweep = (struct sweep){
        .slurmdbd = slurmdbd,
        .waiting = waiting,
        .newest_end_of_last_pass = UNKNOWN,
        .interval = FIRST_INTERVAL,
        .usual_interval = (int64_t)(interval_seconds * G_TIME_SPAN_SECOND),
    };
    return sweep;
}

void sweep_destroy(struct sweep *sweep)
{
    g_free(sweep);
}

void sweep_hurry(struct sweep *sweep)
{
    sweep->interval = FIRST_INTERVAL;
    sweep->due = MIN(sweep->due, MAX(sweep->not_before, g_get_monotonic_time() + FIRST_INTERVAL));
}

/* During a backlog a new pass would mostly list what is waiting already. */
static int64_t next_pass_due(const struct sweep *sweep)
{
    bool backlog = waiting_count(sweep->waiting) > BACKLOG_ABOVE_WAITING;
    return sweep->due + (backlog ? sweep->usual_interval : 0);
}

int64_t sweep_due(const struct sweep *sweep)
{
    if (waiting_count(sweep->waiting) > PAUSE_ABOVE_WAITING)
        return INT64_MAX;
    return sweep->recent.active || sweep->week.active ? 0 : next_pass_due(sweep);
}

static struct pass begin_pass(int64_t from, int64_t to)
{
    return (struct pass){
        .active = true, .next = from, .end = to, .started = time(NULL), .newest_end = UNKNOWN};
}

static bool begin_recent(struct sweep *sweep, struct store *store, GError **error)
{
    int64_t settled;
    if (!store_get_mark(store, MARK_SETTLED, &settled, error))
        return false;
    sweep->recent =
        begin_pass(known_or(settled, 0) - OVERLAP_SECONDS, time(NULL) + CLOCK_SKEW_SECONDS);
    return true;
}

/* Repairs, such as of runaway jobs, give rows end times far in the past. */
static bool begin_week_if_due(struct sweep *sweep, struct store *store, GError **error)
{
    int64_t swept, now = time(NULL);
    if (!store_get_mark(store, MARK_WEEK_SWEPT, &swept, error))
        return false;
    if (!known(swept)) /* a new store has just been swept whole */
        return store_begin(store, error) && store_set_mark(store, MARK_WEEK_SWEPT, now, error) &&
               store_commit(store, error);
    if (!sweep->week.active && llabs(now - swept) >= DAY)
        sweep->week = begin_pass(now - 7 * DAY, now);
    return true;
}

static bool check_run(const struct run *run, void *context, GError **error)
{
    struct listing *listing = context;
    const struct record *job = &run->job;
    struct stored_run stored;
    if (!known(job->end_time))
        return true;
    listing->pass->newest_end = MAX(listing->pass->newest_end, job->end_time);
    if (!store_find(listing->store, job, &stored, error))
        return false;
    if (stored_run_is_done(&stored))
        return stored.origin == ORIGIN_NODES ||
               waiting_add_if_amendable(listing->sweep->waiting, listing->store, job, error);
    if (is_array_range(job))
        return waiting_record(listing->sweep->waiting, listing->store, run, error);
    waiting_add(listing->sweep->waiting,
                slurmdbd_selector(job->job_id, job->array_job_id, job->array_task_id),
                job->end_time, stored.logged);
    return true;
}

/* slurmdbd answers in one message, so a window must be short enough to fit in memory. Where it
 * has been swept before, the store knows how many runs there are. Elsewhere nobody does. */
static bool plan_window(struct pass *pass, struct store *store, int64_t *end, GError **error)
{
    int64_t swept, full, since;
    if (!store_get_mark(store, MARK_RECORDING_SINCE, &since, error)) /* a pruning can raise it */
        return false;
    pass->next = MAX(pass->next, since);
    if (!store_get_mark(store, MARK_SWEPT_AT, &swept, error) ||
        !store_nth_end_after(store, pass->next, RUNS_PER_LISTING, &full, error))
        return false;
    int64_t unexplored_from = MAX(pass->next, swept);
    *end = unexplored_from + slurmdbd_blind_window(pass->end - unexplored_from);
    *end = MIN(MIN(*end, known_or(full, INT64_MAX)), pass->end);
    return true;
}

/* Rows reach slurmdbd in the order they ended. So everything older than a row seen by the last
 * pass was there for this one, even if a backlog was draining meanwhile. */
static bool end_recent(struct sweep *sweep, struct store *store, GError **error)
{
    const struct pass *pass = &sweep->recent;
    int64_t settled, now = g_get_monotonic_time();
    int64_t reached = MIN(sweep->newest_end_of_last_pass, waiting_earliest_end(sweep->waiting));
    sweep->newest_end_of_last_pass = pass->newest_end;
    sweep->not_before = now + MIN(REST_PER_WORK * pass->effort, sweep->usual_interval);
    sweep->due = MAX(now + sweep->interval, sweep->not_before);
    sweep->interval = MIN(2 * sweep->interval, sweep->usual_interval);
    return store_get_mark(store, MARK_SETTLED, &settled, error) && store_begin(store, error) &&
           store_set_mark(store, MARK_SETTLED, MIN(MAX(settled, reached), pass->started), error) &&
           store_set_mark(store, MARK_SWEPT_AT, pass->started, error) &&
           store_commit(store, error) && begin_week_if_due(sweep, store, error);
}

static bool end_week(struct sweep *sweep, struct store *store, GError **error)
{
    return store_begin(store, error) &&
           store_set_mark(store, MARK_WEEK_SWEPT, sweep->week.started, error) &&
           store_commit(store, error);
}

bool sweep_step(struct sweep *sweep, struct store *store, bool *finished, GError **error)
{
    int64_t started = g_get_monotonic_time(), window_end;
    if (!sweep->recent.active && started >= next_pass_due(sweep) &&
        !begin_recent(sweep, store, error))
        return false;
    struct pass *pass = sweep->recent.active ? &sweep->recent : &sweep->week;
    struct listing listing = {sweep, pass, store};
    if (!plan_window(pass, store, &window_end, error) ||
        !slurmdbd_list_ended(sweep->slurmdbd, pass->next, window_end, check_run, &listing, error) ||
        !store_commit(store, error))
        return false;
    pass->next = window_end;
    pass->effort += g_get_monotonic_time() - started;
    if (pass->next < pass->end)
        return true;
    pass->active = false;
    *finished = true;
    return pass == &sweep->week ? end_week(sweep, store, error) : end_recent(sweep, store, error);
}

bool sweep_settled_until(struct store *store, int64_t *time, GError **error)
{
    int64_t since, settled;
    if (!store_get_mark(store, MARK_RECORDING_SINCE, &since, error) ||
        !store_get_mark(store, MARK_SETTLED, &settled, error))
        return false;
    *time = MAX(since, settled);
    return true;
}
