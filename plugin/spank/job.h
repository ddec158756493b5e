/* The job that this process serves, and its files in the spool. */
#pragma once

#include "common/nodes/summary.h"
#include "plugin/spank/arguments.h"
#include "plugin/spool.h"

#include <slurm/spank.h>
#include <stdint.h>

struct job {
    struct arguments arguments;
    unsigned id;
    char node[LONGEST_NODE_NAME + 1];
    char readings_file[NAME_MAX], gpus_file[NAME_MAX];
};

/* False if the plugin cannot work; with `loudly`, slurmd's log then says why. */
bool job_identify(struct job *job, spank_t spank, int count, char **words, bool loudly);

/* For the caller to close; -1 after a message. */
int job_open_spool(const struct job *job);

/* For the prolog, which is told the job's GPUs on this node, and leaves them for the sampler. */
void job_leave_gpus(const struct job *job);

/* As the extern step ends, Slurm 24.11 takes on the user's id for a moment, from another thread.
 * After a failure, this says whether that may be why, and has then paused for another try. */
bool job_may_try_again(int *tries);
