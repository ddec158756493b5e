/* Runs from slurmdbd. Never for use inside slurmctld, whose own connection it would take over. */
#pragma once

#include "common/error.h"
#include "common/run.h"

struct slurmdbd;

/* Starts libslurm. Fails, naming what to configure, if the cluster has no slurmdbd.
 * `cluster` may be NULL for slurm.conf's. */
struct slurmdbd *slurmdbd_create(const char *cluster, GError **error);
void slurmdbd_destroy(struct slurmdbd *slurmdbd);

/* How this cluster measures, by its slurm.conf. */
const struct site *slurmdbd_site(const struct slurmdbd *slurmdbd);

/* A raw job id with no task also selects every task of the array that has that id. */
struct job_selector {
    uint32_t id;
    int64_t task;    /* or UNKNOWN */
    bool with_parts; /* of a heterogeneous job; any selector that asks for them does so for all */
};

/* The run lasts for the call. One that has not ended has an unknown end time. */
typedef bool (*run_visitor_f)(const struct run *run, void *context, GError **error);

/* Every run of the selected jobs, with steps. Absence proves nothing: rows can arrive late. */
bool slurmdbd_fetch(struct slurmdbd *slurmdbd, const struct job_selector *jobs, size_t count,
                    run_visitor_f visit, void *context, GError **error);

typedef bool (*batch_done_f)(void *context, GError **error);

/* The same for any number of jobs, in batches of bounded size, several of them under way at once.
 * Both callbacks run on the caller's thread; `done` comes before each wait for slurmdbd. */
bool slurmdbd_fetch_many(struct slurmdbd *slurmdbd, const struct job_selector *jobs, size_t count,
                         run_visitor_f visit, batch_done_f done, void *context, GError **error);

/* The runs that ended in [from, to), with only what identifies them. A cancelled range of an array
 * comes whole, since fetching it would bring every other task too. */
bool slurmdbd_list_ended(struct slurmdbd *slurmdbd, int64_t from, int64_t to, run_visitor_f visit,
                         void *context, GError **error);

/* Selects this job, and as little else as Slurm allows. */
struct job_selector slurmdbd_selector(int64_t job_id, int64_t array_job_id, int64_t array_task_id);

/* Whether slurmctld is up, and has passed all its messages on to slurmdbd. */
bool slurmdbd_is_caught_up(void);

/* The seconds that Slurm allows a step to outlive its job. */
int slurmdbd_longest_step_end(void);

/* slurmdbd answers in one message, so memory grows with what is asked for. These bound it. */
#define FIRST_BATCH_SIZE 16
#define RUNS_PER_LISTING 4000

/* How many jobs to fetch next, given how many steps the last batch had. */
size_t slurmdbd_next_batch_size(size_t jobs, size_t steps);

/* How many seconds to list at once, of a span where the number of runs is not known. */
int64_t slurmdbd_blind_window(int64_t span);
