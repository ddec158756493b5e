#include "plugin/spank/cgroup.h"

#include "plugin/listing.h"
#include "plugin/spank/files.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define STEP_PREFIX "step_"

/* The path in the hierarchy by which proctrack/cgroup follows jobs. */
static char *tracked_path(pid_t pid, char *text, size_t size, bool *v2)
{
    char name[32];
    snprintf(name, sizeof name, "/proc/%d/cgroup", pid);
    if (!file_read(AT_FDCWD, name, text, size))
        return NULL;
    char *line = strstr(text, ":freezer:");
    if ((*v2 = !line))
        line = strncmp(text, "0::", 3) == 0 ? text : strstr(text, "\n0::");
    char *path = line ? strchr(line, '/') : NULL;
    if (path)
        path[strcspn(path, "\n")] = '\0';
    return path;
}

static char *last_occurrence(char *text, const char *part)
{
    char *last = NULL;
    for (char *at = text; (at = strstr(at, part)); at++)
        last = at;
    return last;
}

/* On v1 slurmstepd is in the job's own directory. On v2 that may have any name. */
bool cgroup_locate(struct job_cgroup *cgroup, const char *root, pid_t pid)
{
    char text[4096];
    *cgroup = (struct job_cgroup){.root = root};
    char *path = tracked_path(pid, text, sizeof text, &cgroup->v2);
    if (!path)
        return false;
    char *step = last_occurrence(path, "/" STEP_PREFIX);
    if (step) {
        *step++ = '\0';
        snprintf(cgroup->step, sizeof cgroup->step, "%.*s", (int)strcspn(step, "/"), step);
    }
    return (step || strstr(path, "/job_")) &&
           snprintf(cgroup->job, sizeof cgroup->job, "%s", path) < (int)sizeof cgroup->job;
}

/* A process that is ending has already left its cgroup on v1, and lost its memory map. */
bool cgroup_excludes(const struct job_cgroup *cgroup, pid_t pid)
{
    char text[4096], name[32];
    bool v2;
    const char *path = tracked_path(pid, text, sizeof text, &v2);
    size_t length = strlen(cgroup->job);
    if (!path || (strncmp(path, cgroup->job, length) == 0 && path[length] == '/'))
        return false;
    snprintf(name, sizeof name, "/proc/%d/statm", pid);
    return file_number(AT_FDCWD, name) > 0;
}

static const char *job_path(const struct job_cgroup *cgroup, const char *controller,
                            char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s%s", cgroup->root, cgroup->v2 ? "" : controller, cgroup->job);
    return path;
}

int cgroup_open(const struct job_cgroup *cgroup, const char *controller)
{
    char path[PATH_MAX];
    return open(job_path(cgroup, controller, path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

DIR *cgroup_list(const struct job_cgroup *cgroup, const char *controller)
{
    char path[PATH_MAX];
    return listing_open(AT_FDCWD, job_path(cgroup, controller, path));
}

const char *cgroup_next_step(DIR *listing)
{
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strncmp(entry->d_name, STEP_PREFIX, strlen(STEP_PREFIX)) == 0 &&
            strlen(entry->d_name) < LONGEST_STEP_NAME)
            return entry->d_name;
    return NULL;
}

const char *cgroup_tasks_file(const struct job_cgroup *cgroup, const char *step, const char *file,
                              char path[NAME_MAX])
{
    snprintf(path, NAME_MAX, "%s/%s/%s", step, cgroup->v2 ? "user" : ".", file);
    return path;
}

double cgroup_step_cpu_seconds(const struct job_cgroup *cgroup, int job, const char *step)
{
    char path[NAME_MAX], text[64];
    if (!cgroup->v2)
        return file_number(job, cgroup_tasks_file(cgroup, step, "cpuacct.usage", path)) / 1e9;
    return file_read(job, cgroup_tasks_file(cgroup, step, "cpu.stat", path), text, sizeof text)
               ? keyed_number(text, "usage_usec ") / 1e6
               : NAN;
}
