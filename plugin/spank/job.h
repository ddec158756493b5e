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

/* The sampler's step is not told which GPUs the job holds on this node: this leaves their indexes
 * for it, or NULL for none. */
void job_leave_gpus(const struct job *job, const char *indexes);
bool job_has_left_gpus(const struct job *job);
