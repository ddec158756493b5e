#include "reader/backfill.h"

#include "common/formulas.h"
#include "common/slurmdbd/walk.h"
#include "reader/human.h"
#include "reader/progress.h"

#include <inttypes.h>

/* Until then, a run whose steps have not all reported may just be ending. */
#define SETTLING_SECONDS 300

struct backfill {
    struct store *store;
    struct slurmdbd *slurmdbd;
    struct import_totals *totals;
    struct window listed;
    GArray *wanted;      /* of struct job_selector */
    GHashTable *awaited; /* their ids */
};

static bool store_run(struct backfill *backfill, const struct run *run, GError **error)
{
    if (run->unsettled && run->job.end_time > time(NULL) - SETTLING_SECONDS) {
        backfill->totals->unfinished_jobs++;
        return true;
    }
    struct record record = record_from_run(run, slurmdbd_site(backfill->slurmdbd));
    enum put_outcome outcome;
    if (!store_begin(backfill->store, error) ||
        !store_put(backfill->store, &record, run->unsettled ? ORIGIN_INCOMPLETE : ORIGIN_SLURMDBD,
                   false, &outcome, error))
        return false;
    backfill->totals->outcomes[outcome]++;
    return true;
}

static bool note_run(const struct run *run, void *context, GError **error)
{
    struct backfill *backfill = context;
    const struct record *job = &run->job;
    struct stored_run stored;
    if (!known(job->end_time))
        return true;
    if (!store_find(backfill->store, job, &stored, error))
        return false;
    if (stored.exists && stored.origin >= ORIGIN_SLURMDBD) {
        backfill->totals->outcomes[PUT_UNCHANGED]++;
        return true;
    }
    if (is_array_range(job))
        return store_run(backfill, run, error);
    struct job_selector selector =
        slurmdbd_selector(job->job_id, job->array_job_id, job->array_task_id);
    if (g_hash_table_add(backfill->awaited, GUINT_TO_POINTER(selector.id)))
        g_array_append_val(backfill->wanted, selector);
    return true;
}

/* Fetching by id also brings a job's runs from outside the window. */
static bool take_run(const struct run *run, void *context, GError **error)
{
    struct backfill *backfill = context;
    const struct record *job = &run->job;
    bool listed = job->end_time >= backfill->listed.start && job->end_time < backfill->listed.end &&
                  g_hash_table_contains(backfill->awaited, GUINT_TO_POINTER(job->job_id));
    return !listed || store_run(backfill, run, error);
}

static bool commit_batch(void *context, GError **error)
{
    struct backfill *backfill = context;
    progress_show("%s: %" PRId64 " runs added", human_time(backfill->listed.start).text,
                  backfill->totals->outcomes[PUT_ADDED]);
    return store_commit(backfill->store, error);
}

static void fetch_wanted(struct backfill *backfill, GError **error)
{
    slurmdbd_fetch_many(backfill->slurmdbd, (struct job_selector *)backfill->wanted->data,
                        backfill->wanted->len, take_run, commit_batch, backfill, error);
    g_array_set_size(backfill->wanted, 0);
    g_hash_table_remove_all(backfill->awaited);
}

bool backfill(struct store *store, const char *cluster, struct window window,
              struct import_totals *totals, GError **error)
{
    g_autoptr(GArray) wanted = g_array_new(false, false, sizeof(struct job_selector));
    g_autoptr(GHashTable) awaited = g_hash_table_new(NULL, NULL);
    struct backfill backfill = {store,  slurmdbd_create(cluster, error), totals, window, wanted,
                                awaited};
    struct walk walk =
        walk_begin(window.start, MIN(known_or(window.end, INT64_MAX), time(NULL) + 1));
    while (!*error && walk.from < walk.to) {
        backfill.listed.start = walk.from;
        if (!walk_step(&walk, backfill.slurmdbd, note_run, &backfill, error) ||
            !store_commit(store, error))
            break;
        backfill.listed.end = walk.from;
        fetch_wanted(&backfill, error);
    }
    progress_clear();
    slurmdbd_destroy(backfill.slurmdbd);
    return !*error;
}
