/* Samples a job's GPUs on a thread of its own, so that a stuck driver costs only their figures.
 * One in a process. */
#pragma once

#include "common/nodes/summary.h"
#include "plugin/spank/cgroup.h"
#include "plugin/spank/schedule.h"

/* `indexes` is as in SLURM_JOB_GPUS. The other arguments must last as long as the process. */
void gpu_watch_start(const char *indexes, const char *library, const struct job_cgroup *cgroup,
                     const struct schedule *schedule);

/* Adds the GPUs to a summary whose life has ended. Does nothing if none were watched. */
void gpu_watch_finish(struct summary *summary);
