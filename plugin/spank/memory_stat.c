#include "plugin/spank/memory_stat.h"

#include "plugin/spank/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* The kernel's MEMCG_CHARGE_BATCH. One batch for each CPU is enough updates for a flush. */
#define BATCH_PAGES 64
/* A huge page is charged a moment before it is shown. */
#define HUGE_PAGE_BYTES (2 << 20)

static long online_cpus(void)
{
    static long count; /* sysconf reads a file each time */
    return count ? count : (count = sysconf(_SC_NPROCESSORS_ONLN));
}

double memory_stat_usual_lag(void)
{
    return (double)(BATCH_PAGES * online_cpus() * getpagesize() + HUGE_PAGE_BYTES);
}

/* A page counts as it comes and as it goes. Few are held at once: the job may pay for them. */
static void make_enough_updates(void)
{
    size_t size = (size_t)getpagesize() * BATCH_PAGES / 2;
    for (long batch = 0; batch <= online_cpus(); batch++) {
        void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        if (pages != MAP_FAILED)
            munmap(pages, size);
    }
}

static void flush_if_due(int directory, const char *parent, const char *cgroup)
{
    char path[PATH_MAX], unwanted[2];
    snprintf(path, sizeof path, "%s/%s/memory.stat", parent, cgroup);
    file_read(directory, path, unwanted, sizeof unwanted);
}

/* This process may be inside the step, whose count would then keep its updates from the root's. */
void memory_stat_flush(const struct job_cgroup *cgroup, int job)
{
    flush_if_due(job, ".", cgroup->step);
    make_enough_updates();
    flush_if_due(AT_FDCWD, cgroup->root, cgroup->v2 ? "" : "memory");
}
