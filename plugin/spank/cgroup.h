/* Where a job's cgroups are, on v1 and v2, and what they say. Unknown is NAN. */
#pragma once

#include <dirent.h>
#include <stdbool.h>
#include <sys/types.h>

#define LONGEST_STEP_NAME 40

struct job_cgroup {
    const char *root; /* where the hierarchies are mounted */
    bool v2;
    char job[512];                /* its path in each hierarchy */
    char step[LONGEST_STEP_NAME]; /* that the process is in, if any */
};

/* By a process of the job. False if it has gone, or is in no job's cgroup. */
bool cgroup_locate(struct job_cgroup *cgroup, const char *root, pid_t pid);

/* Whether a process exists, and is not the job's. */
bool cgroup_excludes(const struct job_cgroup *cgroup, pid_t pid);

/* The job's directory with this controller's files, for the caller to close; -1 if there is none.
 */
int cgroup_open(const struct job_cgroup *cgroup, const char *controller);

/* Lists that directory. */
DIR *cgroup_list(const struct job_cgroup *cgroup, const char *controller);

/* The name of the next step in the listing; NULL at its end. */
const char *cgroup_next_step(DIR *listing);

/* Of a step's tasks, without its slurmstepd. `job` is the job's cpuacct directory. */
double cgroup_step_cpu_seconds(const struct job_cgroup *cgroup, int job, const char *step);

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

/* Of the whole job. If the cgroup was located by a step's process, that step's limit counts too. */
struct memory_reading cgroup_memory(const struct job_cgroup *cgroup, bool with_step_limit);
