/* What a job's cgroup says of its memory. Unknown is NAN. */
#pragma once

#include "plugin/spank/cgroup.h"

/* In bytes. */
struct memory_reading {
    double needed;      /* anonymous and shared, in memory or in swap */
    double reclaimable; /* all else that is charged: cached files, and the kernel's own */
    double mapped;      /* of files other than shared memory */
    double mark;        /* the kernel's high-water mark, of all that is charged */
    double swap;        /* the most that is known to have been in use */
    double swapped_out; /* of what is needed; the mark leaves it out */
    bool near_limit;    /* by the mark */
};

/* Of the whole job. If the cgroup was located by a step's process, that step's limit counts too.
 * `lasting_gap`, 0 at first, keeps the charge that no flush explains, such as socket buffers. */
struct memory_reading memory_read(const struct job_cgroup *cgroup, bool with_step_limit,
                                  double *lasting_gap);
