#include "plugin/spank/memory_stat.h"

#include "plugin/spank/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* The kernel's MEMCG_CHARGE_BATCH. One batch for each CPU is enough updates for a flush. */
#define BATCH_PAGES 64

/* A page counts as it comes and as it goes. Few are held at once: the job may pay for them. */
static void make_enough_updates(void)
{
    size_t size = (size_t)getpagesize() * BATCH_PAGES / 2;
    for (long left = sysconf(_SC_NPROCESSORS_ONLN) + 1; left > 0; left--) {
        void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        if (pages != MAP_FAILED)
            munmap(pages, size);
    }
}

static void flush_if_due(int directory, const char *path)
{
    char unwanted[2];
    file_read(directory, path, unwanted, sizeof unwanted);
}

void memory_stat_flush(const struct job_cgroup *cgroup, int job)
{
    char path[PATH_MAX];
    /* slurmstepd may be in the step's cgroup. While that is due, no update counts above it. */
    snprintf(path, sizeof path, "./%s/memory.stat", cgroup->step);
    flush_if_due(job, path);
    make_enough_updates();
    snprintf(path, sizeof path, "%s/%s/memory.stat", cgroup->root, cgroup->v2 ? "" : "memory");
    flush_if_due(AT_FDCWD, path);
}
