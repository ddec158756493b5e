/* What a step that runs tasks does for its job's sampler, which is in another slurmstepd. */
#pragma once

#include "plugin/spank/gpu_set.h"
#include "plugin/spank/job.h"
#include "plugin/spank/memory.h"

/* Taken as its last task exits, since its cgroup will be gone by the next sample. Short enough to
 * go through the sampler's FIFO in one piece. */
struct step_reading {
    gpu_set gpus; /* sent as the step begins, with nothing else */
    char step[LONGEST_STEP_NAME];
    double cpu_seconds, tasks, largest_process;
    struct memory_reading memory;
};

void step_began(const struct job *job, spank_t spank, uint32_t id);
void step_task_forked(const struct job *job, spank_t spank);
void step_task_exited(const struct job *job, spank_t spank);
void step_ended(void);
