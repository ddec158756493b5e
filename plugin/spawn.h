/* Starts a program with nothing of the Slurm daemon's: no descriptors, signal state or environment.
 */
#pragma once

#include <spawn.h>
#include <sys/types.h>

/* Returns 0 or an errno. *socket is joined to the program's three standard streams. `variable`, as
 * NAME=VALUE, may be NULL. `flags` are further ones of posix_spawn's. */
int spawn_connected(const char *const *words, const char *variable, short flags, pid_t *pid,
                    int *socket);
