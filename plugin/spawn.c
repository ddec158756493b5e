#include "plugin/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* What a program needs to load and to authenticate. */
static const char *const inherited[] = {"LD_LIBRARY_PATH=", "SLURM_SACK_SOCKET=", "TZ="};
#define INHERITED_COUNT (sizeof inherited / sizeof *inherited)

static void add_inherited(char **variables)
{
    for (size_t i = 0; i < INHERITED_COUNT; i++) {
        for (char **variable = environ; *variable; variable++) {
            if (strncmp(*variable, inherited[i], strlen(inherited[i])) == 0) {
                *variables++ = *variable;
                break;
            }
        }
    }
}

static int prepare(posix_spawn_file_actions_t *actions, posix_spawnattr_t *attributes, int socket,
                   short flags)
{
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_setsigmask(attributes, &none);
    posix_spawnattr_setsigdefault(attributes, &all);
    /* Its own process group keeps a terminal's signals for the daemon away from it. */
    posix_spawnattr_setflags(attributes, (short)(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                                 POSIX_SPAWN_SETPGROUP | flags));

    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        int failure = posix_spawn_file_actions_adddup2(actions, socket, stream);
        if (failure)
            return failure;
    }
    /* Holding the daemon's port or pid file would keep it from restarting. */
    return posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1);
}

static int spawn_on(int socket, const char *const *words, const char *variable, short flags,
                    pid_t *pid)
{
    char *variables[INHERITED_COUNT + 2] = {(char *)variable};
    add_inherited(variables + (variable != NULL));

    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    int failure = prepare(&actions, &attributes, socket, flags);
    if (!failure)
        failure =
            posix_spawn(pid, words[0], &actions, &attributes, (char *const *)words, variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

int spawn_connected(const char *const *words, const char *variable, short flags, pid_t *pid,
                    int *socket)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return errno;
    /* The daemon may have closed its standard streams, and may yet write to their numbers. */
    int ours = fcntl(pair[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int failure = ours < 0 ? errno : spawn_on(pair[1], words, variable, flags, pid);
    close(pair[0]);
    close(pair[1]);
    if (!failure)
        *socket = ours;
    else if (ours >= 0)
        close(ours);
    return failure;
}
