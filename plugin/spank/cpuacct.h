/* On cgroup v1 only jobacct_gather/cgroup gives a step a CPU counter. With another gatherer, these
 * make and remove the same cgroup that it would. */
#pragma once

#include "plugin/spank/cgroup.h"

/* Whether Slurm has left the step without one, though the controller is mounted. */
bool cpuacct_is_missing(const struct job_cgroup *cgroup);

void cpuacct_attach(const struct job_cgroup *cgroup, pid_t task);
void cpuacct_remove(const struct job_cgroup *cgroup);
