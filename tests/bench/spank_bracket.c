/* A SPANK plugin that logs when Slurm loads and calls it. With one built as SIDE "before" and one
 * as "after" around another plugin, the differences are that plugin's time. */
#include <fcntl.h>
#include <slurm/slurm.h>
#include <slurm/spank.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#ifndef SIDE
#define SIDE "before"
#endif
#define TIMES "/var/tmp/cluster/log/brackets"
#define UNUSED __attribute__((unused))

SPANK_PLUGIN(bracket, 1)

static int note(spank_t spank, const char *event)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint32_t step = 0;
    if (spank && spank_context() == S_CTX_REMOTE)
        spank_get_item(spank, S_JOB_STEPID, &step);
    int file = open(TIMES, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0)
        return ESPANK_SUCCESS;
    dprintf(file, SIDE " %s %s %ld.%09ld\n", step == SLURM_EXTERN_CONT ? "extern" : "other", event,
            now.tv_sec, now.tv_nsec);
    close(file);
    return ESPANK_SUCCESS;
}

__attribute__((constructor)) static void loaded(void)
{
    note(NULL, "load");
}

#define CALLBACK(name) \
    int slurm_spank_##name(spank_t spank, UNUSED int count, UNUSED char **words) \
    { \
        return note(spank, #name); \
    }

CALLBACK(init)
CALLBACK(task_post_fork)
CALLBACK(task_exit)
CALLBACK(exit)
