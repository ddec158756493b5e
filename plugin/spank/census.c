#include "plugin/spank/census.h"

#include "common/slurm_compat.h"
#include "plugin/listing.h"
#include "plugin/spank/files.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Slurm's go three deep; a job that is handed its cgroup can nest more. */
#define DEEPEST 8

static void count_process(struct census *census, long pid)
{
    char name[40], status[8192];
    snprintf(name, sizeof name, "/proc/%ld/status", pid);
    census->visits++;
    if (!file_read(AT_FDCWD, name, status, sizeof status))
        return;
    double mapped = 1024 * keyed_number(status, "RssFile:");
    census->tasks += fmax(1, keyed_number(status, "Threads:"));
    census->largest_peak =
        fmax(census->largest_peak, 1024 * keyed_number(status, "VmHWM:") - mapped);
    census->most_mapped = fmax(census->most_mapped, mapped);
}

static void count_members(struct census *census, int directory)
{
    int file = openat(directory, "cgroup.procs", O_RDONLY | O_CLOEXEC);
    FILE *pids = file >= 0 ? fdopen(file, "r") : NULL;
    for (char line[24]; pids && fgets(line, sizeof line, pids);)
        count_process(census, strtol(line, NULL, 10));
    if (pids)
        fclose(pids);
    else if (file >= 0)
        close(file);
}

static void count_tree(struct census *census, int parent, const char *name, int depth)
{
    DIR *listing = listing_open(parent, name);
    if (!listing)
        return;
    int directory = dirfd(listing);
    census->visits++;
    count_members(census, directory);
    for (const struct dirent *entry; depth < DEEPEST && (entry = readdir(listing));) {
        bool is_slurmstepd = depth == 0 && strcmp(entry->d_name, "slurm") == 0;
        if (entry->d_type == DT_DIR && entry->d_name[0] != '.' && !is_slurmstepd)
            count_tree(census, directory, entry->d_name, depth + 1);
    }
    closedir(listing);
}

static void count_step(struct census *census, int job, const char *step)
{
    double before = census->tasks;
    count_tree(census, job, step, 0);
    if (strcmp(step, "step_extern") == 0)
        census->tasks = fmax(before, census->tasks - SLURM_EXTERN_STEP_PROCESSES);
}

struct census census_take(const struct job_cgroup *cgroup)
{
    DIR *listing = cgroup_list(cgroup, "freezer");
    if (!listing)
        return (struct census){NAN, NAN, NAN, 0};
    struct census census = {0};
    for (const char *step; (step = cgroup_next_step(listing));)
        count_step(&census, dirfd(listing), step);
    closedir(listing);
    return census;
}
