#include "plugin/spank/memory.h"

#include "plugin/spank/files.h"
#include "plugin/spank/memory_stat.h"

#include <math.h>
#include <unistd.h>

#define NEAR_LIMIT 0.95

/* memory.stat is always a little off, since each CPU charges and counts in batches. */
#define HARMLESS_BYTES (8 << 20)
#define HARMLESS_SHARE 0.01

static const struct names {
    const char *usage, *mark, *limit;
    const char *anonymous, *shared, *mapped; /* in memory.stat */
} NAMES[] = {
    {"memory.usage_in_bytes", "memory.max_usage_in_bytes", "memory.limit_in_bytes", "total_rss ",
     "total_shmem ", "total_mapped_file "},
    {"memory.current", "memory.peak", "memory.max", "anon ", "shmem ", "file_mapped "},
};

static const struct memory_reading UNKNOWN = {NAN, NAN, NAN, NAN, NAN, NAN, false};

static bool step_is_near_limit(const struct job_cgroup *cgroup, int job)
{
    const struct names *names = &NAMES[cgroup->v2];
    char path[NAME_MAX];
    double mark = file_number(job, cgroup_tasks_file(cgroup, cgroup->step, names->mark, path));
    return mark >= NEAR_LIMIT * file_number(job, cgroup_tasks_file(cgroup, cgroup->step,
                                                                   names->limit, path));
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

/* `unexplained` is what is charged, less all that memory.stat shows. */
static struct memory_reading read_once(const struct job_cgroup *cgroup, int job,
                                       double *unexplained)
{
    const struct names *names = &NAMES[cgroup->v2];
    char statistics[4096];
    /* These come first, so that cache that grows meanwhile is not taken for a spike. */
    struct memory_reading reading = {.mark = file_number(job, names->mark)};
    double usage = file_number(job, names->usage);
    if (!file_read(job, "memory.stat", statistics, sizeof statistics))
        return UNKNOWN;
    double shared = keyed_number(statistics, names->shared);
    reading.needed = keyed_number(statistics, names->anonymous) + shared;
    double rest_charged = usage - reading.needed;
    double rest_shown = cache_and_kernel(cgroup, job, statistics) - shared;
    *unexplained = rest_charged - rest_shown;
    /* Pages that are being freed stay charged for a moment, and are no cache. */
    reading.reclaimable = fmax(0, fmin(rest_charged, rest_shown));
    reading.mapped = fmax(0, keyed_number(statistics, names->mapped) - shared);
    add_swap(cgroup, job, statistics, &reading);
    return reading;
}

struct memory_reading memory_read(const struct job_cgroup *cgroup, bool with_step_limit,
                                  double *lasting_gap)
{
    double unexplained = 0;
    int job = cgroup_open(cgroup, "memory");
    if (job < 0)
        return UNKNOWN;
    struct memory_reading reading = read_once(cgroup, job, &unexplained);
    double lag = fmin(fabs(unexplained), fabs(unexplained - *lasting_gap));
    if (lag > HARMLESS_BYTES + HARMLESS_SHARE * reading.needed) {
        memory_stat_flush(cgroup, job);
        reading = read_once(cgroup, job, lasting_gap);
    }
    reading.near_limit = reading.mark >= NEAR_LIMIT * file_number(job, NAMES[cgroup->v2].limit) ||
                         (with_step_limit && step_is_near_limit(cgroup, job));
    close(job);
    return reading;
}
