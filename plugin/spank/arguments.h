/* The plugin's line in plugstack.conf. */
#pragma once

#include <stdbool.h>

/* The name, and its default. */
#define SPANK_ARGUMENTS(X) \
    X(port, "") \
    X(interval, "10") \
    X(host, "") \
    X(spool, "/var/spool/jobeff") \
    X(cgroups, "/sys/fs/cgroup") \
    X(nvml, "libnvidia-ml.so.1")

#define LONGEST_ARGUMENT 512

/* Copies, since a thread that is stuck in NVML outlives Slurm's. One that is not set is empty. */
struct arguments {
#define X(name, standard) char name[LONGEST_ARGUMENT];
    SPANK_ARGUMENTS(X)
#undef X
    double interval_seconds;
};

/* With `loudly`, a fault goes to slurmd's log. */
bool arguments_parse(struct arguments *arguments, int count, char **words, bool loudly);
