#include "plugin/spank/memory.h"

#include "plugin/spank/files.h"

#include <math.h>
#include <unistd.h>

#define NEAR_LIMIT 0.95

static const struct names {
    const char *usage, *mark, *limit;
    const char *anonymous, *shared, *mapped; /* in memory.stat */
} NAMES[] = {
    {"memory.usage_in_bytes", "memory.max_usage_in_bytes", "memory.limit_in_bytes",
     "total_rss ", "total_shmem ", "total_mapped_file "},
    {"memory.current", "memory.peak", "memory.max", "anon ", "shmem ", "file_mapped "},
};

static bool step_is_near_limit(const struct job_cgroup *cgroup, int job)
{
    const struct names *names = &NAMES[cgroup->v2];
    char path[NAME_MAX];
    double mark = file_number(job, cgroup_tasks_file(cgroup, cgroup->step, names->mark, path));
    return mark >=
           NEAR_LIMIT * file_number(job, cgroup_tasks_file(cgroup, cgroup->step, names->limit, path));
}

static void add_swap(const struct job_cgroup *cgroup, int job, const char *statistics,
                     struct memory_reading *reading)
{
    double only_in_swap;
    if (cgroup->v2) {
        double used = file_number(job, "memory.swap.current");
        /* A page that was read back may keep its place in swap, which only v2 counts. */
        only_in_swap = used - fmax(0, keyed_number(statistics, "swapcached "));
        reading->swap = fmax(used, file_number(job, "memory.swap.peak")); /* from Linux 6.5 */
    } else {
        reading->swap = only_in_swap = keyed_number(statistics, "total_swap ");
    }
    reading->swapped_out = fmax(0, only_in_swap);
    reading->needed += reading->swapped_out;
}

/* Cached files with shared memory, and the kernel's own; v2 gives the latter from Linux 5.18. */
static double cache_and_kernel(const struct job_cgroup *cgroup, int job, const char *statistics)
{
    if (cgroup->v2)
        return keyed_number(statistics, "file ") + keyed_number(statistics, "kernel ");
    return keyed_number(statistics, "total_cache ") +
           file_number(job, "memory.kmem.usage_in_bytes");
}

struct memory_reading memory_read(const struct job_cgroup *cgroup, bool with_step_limit)
{
    const struct names *names = &NAMES[cgroup->v2];
    struct memory_reading reading = {NAN, NAN, NAN, NAN, NAN, NAN, false};
    char statistics[4096];
    int job = cgroup_open(cgroup, "memory");
    if (job < 0)
        return reading;
    /* The mark comes first, so that cache that grows meanwhile is not taken for a spike. */
    double mark = file_number(job, names->mark);
    if (file_read(job, "memory.stat", statistics, sizeof statistics)) {
        reading.mark = mark;
        double shared = keyed_number(statistics, names->shared);
        reading.needed = keyed_number(statistics, names->anonymous) + shared;
        /* Pages that are being freed stay charged for a moment, and are no cache. */
        reading.reclaimable = fmax(0, fmin(file_number(job, names->usage) - reading.needed,
                                           cache_and_kernel(cgroup, job, statistics) - shared));
        reading.mapped = fmax(0, keyed_number(statistics, names->mapped) - shared);
        add_swap(cgroup, job, statistics, &reading);
        reading.near_limit = mark >= NEAR_LIMIT * file_number(job, names->limit) ||
                             (with_step_limit && step_is_near_limit(cgroup, job));
    }
    close(job);
    return reading;
}
