/* fill_store DIRECTORY COUNT: a store with a year of seeded, realistic runs. */
#include "common/formulas.h"
#include "common/store/store.h"

#include <stdio.h>
#include <stdlib.h>

#define USERS 2000
#define ACCOUNTS 150
#define NODES 800
#define YEAR_START INT64_C(1735689600) /* 2025, in UTC */
#define YEAR (INT64_C(365) * 86400)
#define RUNS_PER_COMMIT 200000

static const char *const PARTITIONS[] = {"main", "short", "long", "bigmem", "debug", "preempt"};
static const char *const NAMES[] = {"align", "train", "relax",    "sweep", "md",     "assemble",
                                    "fit",   "mesh",  "simulate", "qc",    "render", "wrap"};
static const char *const GPU_TYPES[] = {"a100", "h100", "l40s"};

/* What the tasks of an array share. */
struct submission {
    int64_t first_id, tasks, time;
    int user, script;
};

struct ending {
    const struct submission *submission;
    int64_t task, start, end;
};

static GRand *chance;

static int below(int limit)
{
    return g_rand_int_range(chance, 0, limit);
}

/* From 1 up to the limit, each value about as likely as its inverse. */
static int skewed(double limit)
{
    return (int)pow(limit, g_rand_double(chance));
}

/* The same for every job of one script, so that users have habits. */
static int habit(const struct submission *submission, uint64_t topic, int limit)
{
    uint64_t key = ((uint64_t)submission->user * 8 + (uint64_t)submission->script) * 32 + topic;
    key *= UINT64_C(0x9e3779b97f4a7c15);
    key = (key ^ key >> 31) * UINT64_C(0xbf58476d1ce4e5b9);
    return (int)((key >> 33) % (uint64_t)limit);
}

static int64_t limit_of(const struct submission *submission)
{
    static const int64_t minutes[] = {15, 30, 60, 60, 120, 240, 480, 1440, 2880};
    return 60 * minutes[habit(submission, 0, G_N_ELEMENTS(minutes))];
}

static int by_end(const void *left, const void *right)
{
    const struct ending *a = left, *b = right;
    return (a->end > b->end) - (a->end < b->end);
}

/* Ids follow the order of submission, and the store is filled in the order of ending. */
static void schedule(struct submission *submissions, struct ending *endings, int64_t count)
{
    struct submission *next = submissions;
    for (int64_t made = 0; made < count; next++) {
        int64_t tasks = below(50) ? 1 : 1 + skewed(300);
        *next = (struct submission){made + 1, MIN(tasks, count - made),
                                    YEAR_START + YEAR * made / count, skewed(USERS + 1) - 1,
                                    skewed(6) - 1};
        int64_t limit = limit_of(next), start = next->time + skewed(20000);
        for (int64_t task = 0; task < next->tasks; task++, start += below(20)) {
            int64_t elapsed = below(50) ? limit / skewed(200) * (50 + below(50)) / 100 : limit;
            endings[made++] = (struct ending){next, task, start, start + elapsed};
        }
    }
    qsort(endings, (size_t)count, sizeof *endings, by_end);
}

static const char *numbered(struct run *run, const char *prefix, int number)
{
    char text[32];
    snprintf(text, sizeof text, "%s%d", prefix, number);
    return run_keep_text(run, text);
}

static void describe_owner(struct run *run, const struct submission *submission)
{
    struct record *job = &run->job;
    int user = submission->user, second_account = user % 3 == 0 && submission->script % 2;
    job->cluster = "lab";
    job->user = numbered(run, "user", user);
    job->uid = 20000 + user;
    job->group = numbered(run, "group", user % ACCOUNTS);
    job->account = numbered(run, "project", (user + second_account * 7) % ACCOUNTS);
    job->name = numbered(run, NAMES[habit(submission, 1, G_N_ELEMENTS(NAMES))], submission->script);
    job->qos = "normal";
}

static void describe_allocation(struct run *run, const struct submission *submission)
{
    struct record *job = &run->job;
    int kind = habit(submission, 2, 100), node = 100 + below(NODES);
    job->partition = PARTITIONS[habit(submission, 3, 2) ? 0 : habit(submission, 4, 6)];
    job->nodes = job->requested_nodes = kind < 5 ? 2 << habit(submission, 5, 4) : 1;
    job->exclusive = job->nodes > 1;
    job->cpus = job->requested_cpus =
        job->exclusive ? 64 * job->nodes : 1 << habit(submission, 6, 6);
    job->threads_per_core = 1;
    job->memory_bytes = job->requested_memory_bytes =
        job->cpus * (1024 * MIB << habit(submission, 7, 3));
    job->memory_request_kind = habit(submission, 8, 2) ? "cpu" : "node";
    job->time_limit_seconds = limit_of(submission);
    job->gpus = kind >= 90 ? 1 << habit(submission, 9, 3) : 0;
    if (job->gpus) {
        job->partition = "gpu";
        job->gpu_type = GPU_TYPES[habit(submission, 10, G_N_ELEMENTS(GPU_TYPES))];
    }
    char range[32];
    snprintf(range, sizeof range, "n[%d-%d]", node, node + (int)job->nodes - 1);
    job->node_list = job->nodes > 1 ? run_keep_text(run, range) : numbered(run, "n", node);
}

static void describe_outcome(struct record *job)
{
    int roll = below(100);
    job->state = job->elapsed_seconds == job->time_limit_seconds ? "TIMEOUT"
                 : roll < 8                                      ? "FAILED"
                 : roll < 12                                     ? "CANCELLED"
                 : roll < 13                                     ? "OUT_OF_MEMORY"
                                                                 : "COMPLETED";
    job->exit_code = has_state(job, "FAILED");
    job->signal = has_state(job, "CANCELLED") ? 15 : 0;
}

static void add_usage(struct run *run, const struct submission *submission)
{
    const struct record *job = &run->job;
    struct step *step = run_add_step(run, job->nodes > 1 ? STEP_SRUN : STEP_SCRIPT);
    double busy = (5 + habit(submission, 11, 96)) * g_rand_double_range(chance, 0.007, 0.01);
    double full = (2 + habit(submission, 12, 80)) * g_rand_double_range(chance, 0.007, 0.012);
    step->start_time = job->start_time;
    step->end_time = job->end_time;
    step->nodes = job->nodes;
    step->node_list = job->node_list;
    step->tasks = job->nodes > 1 ? job->cpus : 1;
    step->cpu_seconds = round((double)(job->elapsed_seconds * job->cpus) * busy * 1000) / 1000;
    step->memory_total = (int64_t)((double)job->memory_bytes * full / 4096) * 4096;
    step->memory_average = step->memory_largest = step->memory_total / step->tasks;
    if (job->gpus) {
        step->gpu_memory = job->gpus * (1 + below(40000)) * MIB;
        step->gpu_percent_total = job->gpus * below(101);
    }
}

static void describe(struct run *run, const struct ending *ending)
{
    const struct submission *submission = ending->submission;
    struct record *job = &run->job;
    run_clear(run);
    /* As in Slurm, the last task keeps the array's own id. */
    job->job_id = submission->first_id + (ending->task + 1) % submission->tasks;
    if (submission->tasks > 1) {
        job->array_job_id = submission->first_id;
        job->array_task_id = ending->task;
    }
    run_set_id(run, UNKNOWN);
    job->submit_time = run->eligible_time = submission->time;
    job->start_time = ending->start;
    job->end_time = ending->end;
    job->elapsed_seconds = ending->end - ending->start;
    describe_owner(run, submission);
    describe_allocation(run, submission);
    describe_outcome(job);
    add_usage(run, submission);
}

static bool fill(struct store *store, int64_t count, GError **error)
{
    static const struct site site = {.gatherer = GATHERER_CGROUP};
    g_autofree struct submission *submissions = g_new(struct submission, count);
    g_autofree struct ending *endings = g_new(struct ending, count);
    schedule(submissions, endings, count);
    struct run *run = run_create();
    bool stored = store_prepare_for_bulk(store, error);
    for (int64_t i = 0; stored && i < count; i++) {
        describe(run, &endings[i]);
        struct record record = record_from_run(run, &site);
        enum put_outcome outcome;
        stored = store_begin(store, error) &&
                 store_put(store, &record, ORIGIN_SLURMDBD, false, &outcome, error) &&
                 ((i + 1) % RUNS_PER_COMMIT || store_commit(store, error));
    }
    run_destroy(run);
    return stored && store_commit(store, error);
}

int main(int argc, char **argv)
{
    int64_t count = argc == 3 ? g_ascii_strtoll(argv[2], NULL, 10) : 0;
    if (count < 1) {
        fputs("usage: fill_store DIRECTORY COUNT\n", stderr);
        return 2;
    }
    g_autoptr(GError) error = NULL;
    chance = g_rand_new_with_seed(1);
    struct store *store = store_open(argv[1], STORE_WRITE, &error);
    bool filled = store && fill(store, count, &error);
    store_close(store);
    if (!filled)
        fprintf(stderr, "fill_store: %s\n", error->message);
    return !filled;
}
