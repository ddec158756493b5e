/* Where a job's cgroups are, on v1 and v2, and what they say. Unknown is NAN. */
#pragma once

#include <dirent.h>
#include <limits.h>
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

/* The path of a file about a step's tasks, from the job's directory. */
const char *cgroup_tasks_file(const struct job_cgroup *cgroup, const char *step, const char *file,
                              char path[NAME_MAX]);

/* Of a step's tasks, without its slurmstepd. `job` is the job's cpuacct directory. */
double cgroup_step_cpu_seconds(const struct job_cgroup *cgroup, int job, const char *step);
