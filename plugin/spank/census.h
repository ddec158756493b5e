/* A job's processes on this node, at one moment. */
#pragma once

#include "plugin/spank/cgroup.h"

struct census {
    double tasks;        /* processes and threads */
    double largest_peak; /* of one process's resident memory, less the files that it maps */
    double most_mapped;  /* of files, by one process */
    double visits;       /* to processes and directories: what the count cost */
};

/* Its cost grows with the number of processes. */
struct census census_take(const struct job_cgroup *cgroup);
