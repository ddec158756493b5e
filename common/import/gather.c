#include "common/import/gather.h"

#include "common/import/resizes.h"
#include "common/import/row_to_run.h"

/* A job's rows must come within this many jobs, or steps, of each other. */
#define JOBS_IN_VIEW 5000
#define STEPS_IN_VIEW 200000
#define SUMMARY_STEP (-1)
#define MOST_RUNS_OF_A_JOB_IN_VIEW 100
#define MOST_STEPS_IN_A_SPARE_RUN 16

/* The rows with one job id. */
struct job {
    struct job_id id;
    const char *cluster; /* interned */
    GPtrArray *runs;     /* a run with no id has had no job row, or none that is of use */
    bool awaits_row;     /* steps came first */
    int64_t first_line;
    GList link;
};

struct gather {
    struct import *import;
    GHashTable *jobs;
    GQueue order, spare_jobs;
    GPtrArray *spare_runs;
    GHashTable *resizes;
    size_t steps;
    bool overflowed, warned;
    struct run *last_named;
    const char *last_cluster; /* interned */
};

static guint hash_job(const void *key)
{
    const struct job *job = key;
    return (guint)(job->id.base * 1000003 + job->id.part);
}

static gboolean same_job(const void *left, const void *right)
{
    const struct job *a = left, *b = right;
    return a->id.base == b->id.base && a->id.part == b->id.part && a->cluster == b->cluster;
}

struct gather *gather_create(struct import *import)
{
    struct gather *gather = g_new0(struct gather, 1);
    gather->import = import;
    gather->jobs = g_hash_table_new(hash_job, same_job);
    gather->spare_runs = g_ptr_array_new();
    gather->resizes = resizes_create();
    return gather;
}

static void retire(struct gather *gather, struct job *job)
{
    for (guint i = 0; i < job->runs->len; i++) {
        struct run *run = job->runs->pdata[i];
        gather->steps -= run->steps->len;
        /* A run keeps its room for steps, and in time every spare would be a large one. */
        if (run->steps->len > MOST_STEPS_IN_A_SPARE_RUN)
            run_destroy(run);
        else
            g_ptr_array_add(gather->spare_runs, run);
    }
    g_ptr_array_set_size(job->runs, 0);
    g_hash_table_remove(gather->jobs, job);
    g_queue_unlink(&gather->order, &job->link);
    g_queue_push_head_link(&gather->spare_jobs, &job->link);
}

void gather_destroy(struct gather *gather)
{
    while (gather->order.head)
        retire(gather, gather->order.head->data);
    for (GList *link; (link = g_queue_pop_head_link(&gather->spare_jobs)); g_free(link->data))
        g_ptr_array_unref(((struct job *)link->data)->runs);
    for (guint i = 0; i < gather->spare_runs->len; i++)
        run_destroy(gather->spare_runs->pdata[i]);
    g_ptr_array_unref(gather->spare_runs);
    g_hash_table_unref(gather->jobs);
    g_hash_table_unref(gather->resizes);
    g_free(gather);
}

static bool spans(const struct run *run, const struct step *step)
{
    return known(run->job.start_time) && run->job.start_time <= step->start_time &&
           step->start_time <= run->job.end_time;
}

/* Steps go to the run whose row came before them, unless their times say otherwise. */
static void move_steps_to_their_runs(const struct job *job)
{
    for (guint i = 0; i < job->runs->len; i++) {
        struct run *run = job->runs->pdata[i];
        for (guint s = run->steps->len; s-- > 0;) {
            const struct step *step = &g_array_index(run->steps, struct step, s);
            for (guint other = 0; !spans(run, step) && other < job->runs->len; other++) {
                if (spans(job->runs->pdata[other], step)) {
                    g_array_append_vals(((struct run *)job->runs->pdata[other])->steps, step, 1);
                    g_array_remove_index_fast(run->steps, s);
                    break;
                }
            }
        }
    }
}

static int by_number(const void *left, const void *right)
{
    const struct step *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static bool conflict(int64_t a, int64_t b)
{
    return known(a) && known(b) && a != b;
}

/* Slurm can list a step twice. Steps that only share a number, as after a spreadsheet has
 * turned 7.10 into 7.1, differ in their figures. */
static bool are_one_step(const struct step *a, const struct step *b)
{
    return a->number == b->number && a->start_time == b->start_time &&
           !islessgreater(a->cpu_seconds, b->cpu_seconds) &&
           !conflict(a->memory_total, b->memory_total) &&
           !conflict(a->memory_largest, b->memory_largest);
}

static void drop_repeated_steps(struct gather *gather, GArray *steps)
{
    bool ascending = true;
    for (guint i = 1; i < steps->len; i++)
        ascending &= g_array_index(steps, struct step, i - 1).number <
                     g_array_index(steps, struct step, i).number;
    if (!ascending)
        g_array_sort(steps, by_number);
    guint kept = 0;
    bool needless_summary =
        steps->len > 1 && g_array_index(steps, struct step, 0).number == SUMMARY_STEP;
    for (guint i = needless_summary; i < steps->len; i++) {
        const struct step *step = &g_array_index(steps, struct step, i),
                          *previous = kept ? &g_array_index(steps, struct step, kept - 1) : NULL;
        if (!previous || !are_one_step(previous, step))
            g_array_index(steps, struct step, kept++) = *step;
    }
    gather->steps -= steps->len - kept;
    g_array_set_size(steps, kept);
}

/* A run has one script. Two mean that rows without times were put in another order. */
static bool has_two_scripts(const GArray *steps)
{
    for (guint i = 1; i < steps->len; i++) {
        const struct step *step = &g_array_index(steps, struct step, i);
        if (step->kind == STEP_SCRIPT && step->number == step[-1].number)
            return true;
    }
    return false;
}

static void settle_steps(struct gather *gather, const struct job *job)
{
    bool several = job->runs->len > 1, mixed_up = false;
    if (several)
        move_steps_to_their_runs(job);
    for (guint i = 0; i < job->runs->len; i++) {
        const struct run *run = job->runs->pdata[i];
        if (!run->job.id)
            continue;
        drop_repeated_steps(gather, run->steps);
        mixed_up |= several && has_two_scripts(run->steps);
    }
    if (!mixed_up)
        return;
    import_refuse_row(gather->import, job->first_line,
                      "this job ran several times, and nothing says which run its steps are of: "
                      "keep sacct's order of rows, or add the Start and End columns");
    for (guint i = 0; i < job->runs->len; i++) {
        struct run *run = job->runs->pdata[i];
        gather->steps -= run->steps->len;
        g_array_set_size(run->steps, 0);
    }
}

static bool follows_resize(const struct gather *gather, const struct record *job,
                           const struct run *previous)
{
    if (previous && has_state(&previous->job, "RESIZING") &&
        (!known(job->submit_time) || !known(previous->job.end_time)))
        return true;
    return resizes_precede(gather->resizes, job);
}

static void note_strays(struct gather *gather, const struct job *job, guint count)
{
    if (gather->overflowed && !gather->warned) {
        import_refuse_row(gather->import, job->first_line,
                          "this step has no job row within %d jobs of it; if the file was sorted, "
                          "sort it by JobID",
                          JOBS_IN_VIEW);
        gather->warned = true;
    }
    gather->import->stray_steps += count;
}

static bool pass_on(struct gather *gather, struct job *job, GError **error)
{
    settle_steps(gather, job);
    for (guint i = 0; i < job->runs->len && !*error; i++) {
        struct run *run = job->runs->pdata[i];
        if (job->awaits_row)
            note_strays(gather, job, run->steps->len);
        if (!run->job.id)
            continue;
        run->follows_resize = follows_resize(gather, &run->job, i ? job->runs->pdata[i - 1] : NULL);
        import_run(gather->import, run, &gather->import->site, job->first_line, error);
    }
    retire(gather, job);
    return !*error;
}

static struct run *add_run(struct gather *gather, struct job *job)
{
    GPtrArray *spare = gather->spare_runs;
    struct run *run =
        spare->len ? g_ptr_array_steal_index_fast(spare, spare->len - 1) : run_create();
    run_clear(run);
    g_ptr_array_add(job->runs, run);
    return run;
}

static struct job *add_job(struct gather *gather, const struct job *key, int64_t line)
{
    GList *spare = g_queue_pop_head_link(&gather->spare_jobs);
    struct job *job = spare ? spare->data : g_new(struct job, 1);
    *job = (struct job){key->id, key->cluster, spare ? job->runs : g_ptr_array_new(),
                        true,    line,         {.data = job}};
    add_run(gather, job);
    g_hash_table_add(gather->jobs, job);
    g_queue_push_tail_link(&gather->order, &job->link);
    return job;
}

static struct job key_of(struct gather *gather, const struct row *row)
{
    if (g_strcmp0(row->cluster, gather->last_cluster) != 0)
        gather->last_cluster = g_intern_string(row->cluster);
    return (struct job){.id = row_id(row)->job, .cluster = gather->last_cluster};
}

static bool has_job_row(struct gather *gather, const struct row *row)
{
    struct job key = key_of(gather, row);
    const struct job *job = g_hash_table_lookup(gather->jobs, &key);
    return job && !job->awaits_row;
}

/* The run that the row belongs to; NULL on a failure. */
static struct run *run_for(struct gather *gather, const struct row *row, bool is_step, int64_t line,
                           GError **error)
{
    struct job key = key_of(gather, row);
    struct job *job = g_hash_table_lookup(gather->jobs, &key);
    gather->last_named = NULL;
    if (job && !is_step && job->runs->len >= MOST_RUNS_OF_A_JOB_IN_VIEW) {
        if (!pass_on(gather, job, error))
            return NULL;
        job = NULL;
    }
    while (!job && (gather->order.length >= JOBS_IN_VIEW || gather->steps > STEPS_IN_VIEW)) {
        if (!pass_on(gather, gather->order.head->data, error))
            return NULL;
        gather->overflowed = true;
    }
    if (!job)
        job = add_job(gather, &key, line);
    if (!is_step && !job->awaits_row)
        add_run(gather, job);
    job->awaits_row &= is_step;
    gather->steps += is_step;
    return job->runs->pdata[job->runs->len - 1];
}

bool gather_row(struct gather *gather, const struct row *row, bool has_usage_columns, int64_t line,
                GError **error)
{
    const struct row_id *id = row_id(row);
    /* A spreadsheet turns step 7.0 into 7. Only its usage tells it from the job. */
    bool is_step = id->step != NOT_A_STEP || (row_has_usage(row) && !row->user &&
                                              !known(row->time_limit) && has_job_row(gather, row));
    struct run *run = run_for(gather, row, is_step, line, error);
    if (!run)
        return false;
    bool usage_expected = has_usage_columns && gather->import->site.gatherer != GATHERER_NONE;
    if (is_step) {
        row_to_step(row, id->step_kind, usage_expected, run)->number =
            id->step == NOT_A_STEP ? STEP_ZERO : id->step;
    } else if (!row_is_finished(row)) {
        gather->import->unfinished_jobs++;
    } else {
        row_to_job(row, run);
        gather->last_named = run;
        if (row_has_usage(row)) { /* old releases sum the steps up in the job's row */
            row_to_step(row, STEP_SRUN, usage_expected, run)->number = SUMMARY_STEP;
            gather->steps++;
        }
        resizes_note(gather->resizes, &run->job);
    }
    return true;
}

bool gather_bad_row(struct gather *gather, const struct row *row, int64_t line, GError **error)
{
    const struct row_id *id = row_id(row);
    struct run *run = run_for(gather, row, id->step != NOT_A_STEP, line, error);
    if (run && id->step != NOT_A_STEP) {
        struct step *step = run_add_step(run, id->step_kind);
        step->number = id->step;
        step->usage_lost = true;
    }
    return run != NULL;
}

void gather_extend_name(struct gather *gather, const char *line)
{
    struct run *run = gather->last_named;
    if (!run)
        return;
    g_autofree char *name = g_strconcat(run->job.name ? run->job.name : "", "\n", line, NULL);
    run->job.name = run_keep_text(run, name);
    gather->last_named = NULL;
}

bool gather_finish(struct gather *gather, bool cut_short, GError **error)
{
    if (cut_short && gather->order.tail)
        retire(gather, gather->order.tail->data);
    while (gather->order.head)
        if (!pass_on(gather, gather->order.head->data, error))
            return false;
    return true;
}
