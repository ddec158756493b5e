/* Samples a job's GPUs on a thread of its own, so that a stuck driver costs only their figures.
 * One in a process. */
#pragma once

#include "plugin/spank/cgroup.h"
#include "plugin/spank/gpu_set.h"
#include "plugin/spank/schedule.h"

/* The arguments must last as long as the process. */
void gpu_watch_prepare(const char *library, const struct job_cgroup *cgroup,
                       const struct schedule *schedule);

/* The first GPU starts the thread. */
void gpu_watch_add(gpu_set gpus);

/* Adds the GPUs to a summary whose life has ended. Does nothing if none were watched. */
void gpu_watch_finish(struct summary *summary);
