/* Starts the recorder with nothing of slurmctld's: no descriptors, signal state or environment. */
#pragma once

#include <sys/types.h>
#include <time.h>

/* Returns 0 or an errno. *socket is joined to the recorder's three standard streams.
 * A new store records the jobs that ended from `since` on. */
int spawn_recorder(const char *slurm_conf_path, time_t since, pid_t *pid, int *socket);
