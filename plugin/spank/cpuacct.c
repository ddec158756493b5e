#include "plugin/spank/cpuacct.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A step that is ending may remove the job's directory from under one that is starting. */
#define ATTEMPTS 3

/* The step's, the job's and the user's. */
#define OWN_LEVELS 3

/* Returns where the hierarchy's root ends. */
static char *step_path(const struct job_cgroup *cgroup, char path[PATH_MAX])
{
    int root_length = snprintf(path, PATH_MAX, "%s/cpuacct", cgroup->root);
    snprintf(path + root_length, PATH_MAX - root_length, "%s/%s", cgroup->job, cgroup->step);
    return path + root_length;
}

bool cpuacct_is_missing(const struct job_cgroup *cgroup)
{
    char path[PATH_MAX];
    char *root_end = step_path(cgroup, path);
    if (cgroup->v2 || !*cgroup->step || access(path, F_OK) == 0)
        return false;
    snprintf(root_end, PATH_MAX - (root_end - path), "/cpuacct.usage");
    return access(path, F_OK) == 0;
}

static void make_directories(char *path, char *from)
{
    for (char *slash = from; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0755);
        *slash = '/';
    }
    mkdir(path, 0755);
}

void cpuacct_attach(const struct job_cgroup *cgroup, pid_t task)
{
    char path[PATH_MAX + 16];
    char *root_end = step_path(cgroup, path);
    for (int i = 0; i < ATTEMPTS && access(path, F_OK) != 0; i++)
        make_directories(path, root_end);
    stpcpy(path + strlen(path), "/cgroup.procs");
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return;
    dprintf(file, "%d", task);
    close(file);
}

void cpuacct_remove(const struct job_cgroup *cgroup)
{
    char path[PATH_MAX];
    step_path(cgroup, path);
    for (int level = 0; level < OWN_LEVELS && rmdir(path) == 0; level++)
        *strrchr(path, '/') = '\0';
}
