#include "plugin/recorder/waiting.h"

#include "common/formulas.h"
#include "plugin/recorder/patience.h"

#define MOST_WAITING 100000 /* about 15 MiB */
#define DEADLINE_MARGIN_SECONDS 30

/* A job is asked for again after a quarter of the time it has waited, within these bounds. */
#define SHORTEST_DELAY (50 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_DELAY (4 * G_TIME_SPAN_SECOND)

/* The hook's clock and the job's end time can be this far apart. */
#define END_TIME_SLACK 2

struct wait {
    struct job_selector job;
    int64_t first_end, last_end;
    int64_t added, due;     /* monotonic */
    int64_t deadline;       /* on the patience clock */
    int64_t nodes_deadline; /* monotonic; 0 until only the nodes are awaited */
    bool has_summary;
    GSequenceIter *place;
    struct sighting {
        bool asked, recorded, unsettled, lacks_nodes, still_open, already_done;
    } seen; /* in the current fetch */
};

struct waiting {
    struct slurmdbd *slurmdbd;
    struct node_feed *nodes;
    GHashTable *by_id;
    GSequence *by_due;
    struct patience patience;
    size_t batch_size;
    int64_t rest_until;
};

struct fetch {
    struct waiting *waiting;
    struct store *store;
    int64_t recording_since;
    size_t steps;
};

struct waiting *waiting_create(struct slurmdbd *slurmdbd, struct node_feed *nodes)
{
    struct waiting *waiting = g_new0(struct waiting, 1);
    waiting->slurmdbd = slurmdbd;
    waiting->nodes = nodes;
    waiting->by_id = g_hash_table_new(NULL, NULL);
    waiting->by_due = g_sequence_new(g_free);
    waiting->batch_size = FIRST_BATCH_SIZE;
    return waiting;
}

void waiting_destroy(struct waiting *waiting)
{
    g_hash_table_unref(waiting->by_id);
    g_sequence_free(waiting->by_due);
    g_free(waiting);
}

static int by_due(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct wait *a = left, *b = right;
    return (a->due > b->due) - (a->due < b->due);
}

static void set_due(struct wait *wait, int64_t due)
{
    wait->due = due;
    g_sequence_sort_changed(wait->place, by_due, NULL);
}

static void reschedule(struct wait *wait, int64_t now)
{
    set_due(wait, now + CLAMP((now - wait->added) / 4, SHORTEST_DELAY, LONGEST_DELAY));
}

void waiting_add(struct waiting *waiting, struct job_selector job, int64_t end_time, bool recorded)
{
    struct wait *wait = g_hash_table_lookup(waiting->by_id, GUINT_TO_POINTER(job.id));
    if (!wait) {
        if (waiting_count(waiting) >= MOST_WAITING)
            return;
        wait = g_new(struct wait, 1);
        *wait = (struct wait){.first_end = INT64_MAX, .last_end = INT64_MIN};
        wait->place = g_sequence_append(waiting->by_due, wait);
        g_hash_table_insert(waiting->by_id, GUINT_TO_POINTER(job.id), wait);
    }
    if (!recorded)
        wait->first_end = MIN(wait->first_end, end_time);
    if (end_time <= wait->last_end) /* the sweep has seen it again: its deadline stands */
        return;
    wait->job = job;
    wait->last_end = end_time;
    wait->nodes_deadline = 0;
    wait->added = g_get_monotonic_time();
    wait->deadline =
        waiting->patience.seconds + slurmdbd_longest_step_end() + DEADLINE_MARGIN_SECONDS;
    reschedule(wait, wait->added);
}

void waiting_heard_from_node(struct waiting *waiting, uint32_t job_id)
{
    waiting_add(waiting, slurmdbd_selector(job_id, UNKNOWN, UNKNOWN), 0, true);
    struct wait *wait = g_hash_table_lookup(waiting->by_id, GUINT_TO_POINTER(job_id));
    if (!wait)
        return;
    wait->has_summary = true;
    wait->nodes_deadline = 0; /* the others of a large job may still be coming in */
    set_due(wait, MIN(wait->due, g_get_monotonic_time() + SHORTEST_DELAY));
}

bool waiting_add_if_amendable(struct waiting *waiting, struct store *store,
                              const struct record *job, GError **error)
{
    bool amendable;
    if (!node_feed_holds(waiting->nodes, store, job->job_id, &amendable, error))
        return false;
    if (amendable) {
        waiting_add(waiting, slurmdbd_selector(job->job_id, job->array_job_id, job->array_task_id),
                    job->end_time, true);
        waiting_heard_from_node(waiting, (uint32_t)job->job_id);
    }
    return true;
}

size_t waiting_count(const struct waiting *waiting)
{
    return g_hash_table_size(waiting->by_id);
}

static void keep_earliest(void *element, void *earliest)
{
    *(int64_t *)earliest = MIN(*(int64_t *)earliest, ((const struct wait *)element)->first_end);
}

int64_t waiting_earliest_end(const struct waiting *waiting)
{
    int64_t earliest = INT64_MAX;
    g_sequence_foreach(waiting->by_due, keep_earliest, &earliest);
    return earliest;
}

int64_t waiting_due(const struct waiting *waiting)
{
    if (waiting_count(waiting) == 0)
        return INT64_MAX;
    const struct wait *first = g_sequence_get(g_sequence_get_begin_iter(waiting->by_due));
    return MAX(first->due, waiting->rest_until);
}

static bool put(struct store *store, const struct run *run, const struct record *record,
                GError **error)
{
    enum put_outcome outcome;
    return store_begin(store, error) &&
           store_put(store, record, run->unsettled ? ORIGIN_INCOMPLETE : ORIGIN_SLURMDBD, true,
                     &outcome, error);
}

bool waiting_record(struct waiting *waiting, struct store *store, const struct run *run,
                    GError **error)
{
    struct record record = record_from_run(run, slurmdbd_site(waiting->slurmdbd));
    return put(store, run, &record, error);
}

static bool waits_for_nodes(struct waiting *waiting, struct wait *wait, const struct record *record)
{
    int64_t now = g_get_monotonic_time();
    if (!wait->nodes_deadline)
        wait->nodes_deadline = now + node_feed_patience(waiting->nodes, record);
    return now < wait->nodes_deadline;
}

/* For a run to which accounting will add nothing in time. */
static bool conclude(struct fetch *fetch, struct wait *wait, const struct run *run,
                     const struct stored_run *stored, GError **error)
{
    struct waiting *waiting = fetch->waiting;
    struct record record = record_from_run(run, slurmdbd_site(waiting->slurmdbd));
    if (node_feed_expects(waiting->nodes, &record) &&
        !node_feed_merge(waiting->nodes, fetch->store, run, &record, error))
        return false;
    if (stored_run_is_done(stored) && !is_from_nodes(&record))
        return true;
    if (record.notes & NOTE_NODES_MISSING && !stored->logged && stored->origin < ORIGIN_NODES) {
        if (waits_for_nodes(waiting, wait, &record)) {
            wait->seen.lacks_nodes = true;
            return true;
        }
        if (!node_feed_give_up(waiting->nodes, fetch->store, run, error))
            return false;
    }
    wait->seen.recorded |= !stored_run_is_done(stored);
    return put(fetch->store, run, &record, error);
}

static bool consider(const struct run *run, void *context, GError **error)
{
    struct fetch *fetch = context;
    struct waiting *waiting = fetch->waiting;
    fetch->steps += run->steps->len;
    struct wait *wait = g_hash_table_lookup(waiting->by_id, GUINT_TO_POINTER(run->job.job_id));
    if (!wait || !wait->seen.asked)
        return true;
    if (!known(run->job.end_time)) {
        wait->seen.still_open = true;
        return true;
    }
    struct stored_run stored;
    if (!store_find(fetch->store, &run->job, &stored, error))
        return false;
    bool is_ours = run->job.end_time >= fetch->recording_since;
    if (!is_ours || stored_run_is_done(&stored)) {
        wait->seen.already_done |= run->job.end_time >= wait->last_end - END_TIME_SLACK;
        if (!is_ours || !wait->has_summary)
            return true;
        if (stored.origin == ORIGIN_NODES) /* a node that missed its receipt has sent it again */
            return node_feed_discard(fetch->store, run, error);
    }
    if (run->unsettled && !stored.logged && waiting->patience.seconds < wait->deadline) {
        wait->seen.unsettled = true;
        return true;
    }
    return conclude(fetch, wait, run, &stored, error);
}

/* With a run still open, a recorded one may be the run before a requeue, not the awaited one. */
static bool is_over(const struct waiting *waiting, const struct wait *wait)
{
    const struct sighting *seen = &wait->seen;
    return !seen->unsettled && !seen->lacks_nodes &&
           (seen->recorded || (seen->already_done && !seen->still_open) ||
            waiting->patience.seconds >= wait->deadline);
}

static GPtrArray *take_due(struct waiting *waiting, GArray *selectors)
{
    GPtrArray *batch = g_ptr_array_new();
    int64_t now = g_get_monotonic_time();
    for (GSequenceIter *at = g_sequence_get_begin_iter(waiting->by_due);
         !g_sequence_iter_is_end(at) && batch->len < waiting->batch_size;
         at = g_sequence_iter_next(at)) {
        struct wait *wait = g_sequence_get(at);
        /* A job that is nearly due shares this query, and saves one. */
        if (wait->due > now + SHORTEST_DELAY)
            break;
        wait->seen = (struct sighting){.asked = true};
        g_ptr_array_add(batch, wait);
        g_array_append_val(selectors, wait->job);
    }
    return batch;
}

bool waiting_fetch(struct waiting *waiting, struct store *store, GError **error)
{
    g_autoptr(GArray) selectors = g_array_new(false, false, sizeof(struct job_selector));
    g_autoptr(GPtrArray) batch = take_due(waiting, selectors);
    struct fetch fetch = {.waiting = waiting, .store = store};
    bool fetched = store_get_mark(store, MARK_RECORDING_SINCE, &fetch.recording_since, error) &&
                   slurmdbd_fetch(waiting->slurmdbd, (struct job_selector *)selectors->data,
                                  selectors->len, consider, &fetch, error) &&
                   store_commit(store, error);

    int64_t now = g_get_monotonic_time();
    bool slow_job = false;
    for (guint i = 0; i < batch->len; i++) {
        struct wait *wait = batch->pdata[i];
        if (fetched && is_over(waiting, wait)) {
            g_hash_table_remove(waiting->by_id, GUINT_TO_POINTER(wait->job.id));
            g_sequence_remove(wait->place);
        } else if (fetched && wait->seen.lacks_nodes && !wait->seen.unsettled) {
            wait->seen.asked = false;
            set_due(wait, wait->nodes_deadline + SHORTEST_DELAY);
        } else {
            slow_job |= now - wait->added > LONGEST_DELAY;
            wait->seen.asked = false;
            reschedule(wait, now);
        }
    }
    if (batch->len < waiting->batch_size)
        waiting->rest_until = now + SHORTEST_DELAY;
    waiting->batch_size =
        fetched ? slurmdbd_next_batch_size(batch->len, fetch.steps) : MAX(1, batch->len / 2);
    if (fetched && slow_job)
        patience_advance(&waiting->patience);
    return fetched;
}
