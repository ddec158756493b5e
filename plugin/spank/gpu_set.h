/* A node's GPUs, as a bit for each of Slurm's indexes. */
#pragma once

#include "common/nodes/summary.h"

#include <stdint.h>
#include <stdlib.h>

typedef uint64_t gpu_set;

#define EACH_GPU(index, set) \
    for (int index = 0; index < MOST_GPUS; index++) \
        if ((set) >> index & 1)

/* From a list as in SLURM_JOB_GPUS. */
static inline gpu_set gpu_set_parse(const char *indexes)
{
    gpu_set set = 0;
    for (char *end;; indexes = end + (*end == ',')) {
        unsigned long index = strtoul(indexes, &end, 10);
        if (end == indexes || index >= MOST_GPUS)
            return set;
        set |= (gpu_set)1 << index;
    }
}
