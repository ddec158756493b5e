/* Measures a job on this node, from a thread in the extern step, which spans all its other steps.
 * One in a process. */
#pragma once

#include "plugin/spank/job.h"

/* The job must last as long as the process. */
void sampler_start(const struct job *job);

/* Call once the job's cgroup exists, and before any other step can start. */
void sampler_locate(void);

/* NULL if the job was not sampled. */
const struct summary *sampler_finish(void);
