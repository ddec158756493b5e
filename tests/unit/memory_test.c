/* When memory.stat is flushed, in a directory that stands in for a cgroup v2 tree. */
#include "plugin/spank/memory.h"
#include "tests/unit/unit.h"

#include <glib.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <unistd.h>

static char *write_file(const char *directory, const char *name, const char *text)
{
    char *path = g_build_filename(directory, name, NULL);
    CU_ASSERT(g_file_set_contents(path, text, -1, NULL));
    return path;
}

/* The job's memory.stat shows 100 MiB. A flush opens the root's, which `opened` watches. */
static bool flushes(const char *root, int opened, int charged_mib, double *lasting_gap)
{
    const struct job_cgroup cgroup = {.root = root, .v2 = true, .job = "/job_1", .step = "step_0"};
    g_autofree char *bytes = g_strdup_printf("%d\n", charged_mib << 20);
    g_autofree char *usage = write_file(root, "job_1/memory.current", bytes);
    g_autofree char *statistics =
        write_file(root, "job_1/memory.stat", "anon 104857600\nfile 0\nkernel 0\nshmem 0\n");
    CHECK_NEAR(memory_read(&cgroup, false, lasting_gap).needed, 100 << 20);
    CU_ASSERT(remove(usage) == 0 && remove(statistics) == 0);
    char events[1024];
    return read(opened, events, sizeof events) > 0;
}

TEST(a_gap_that_a_flush_did_not_close_is_not_flushed_again)
{
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    g_autofree char *job = g_build_filename(root, "job_1", NULL);
    g_autofree char *statistics = write_file(root, "memory.stat", "");
    int opened = inotify_init1(IN_NONBLOCK);
    CU_ASSERT(g_mkdir_with_parents(job, 0700) == 0);
    CU_ASSERT(inotify_add_watch(opened, statistics, IN_OPEN) >= 0);
    double lasting_gap = 0;
    CU_ASSERT_FALSE(flushes(root, opened, 105, &lasting_gap));
    CU_ASSERT(flushes(root, opened, 150, &lasting_gap));
    CU_ASSERT_FALSE(flushes(root, opened, 152, &lasting_gap));
    CU_ASSERT_FALSE(flushes(root, opened, 100, &lasting_gap));
    CU_ASSERT(flushes(root, opened, 400, &lasting_gap));
    close(opened);
    CU_ASSERT(remove(statistics) == 0 && remove(job) == 0 && remove(root) == 0);
}
