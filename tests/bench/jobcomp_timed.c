/* A jobcomp plugin that gives every job to both jobeff and filetxt, and appends the nanoseconds
 * that each took to JobCompLoc.times. */
#include "common/slurm_compat.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#if JOBCOMP_HAS_START_HOOK
#define END_HOOK jobcomp_p_record_job_end
#define HOOK_PARAMETERS void *job, uint32_t event
#define HOOK_ARGUMENTS job, event
#else
#define END_HOOK jobcomp_p_log_record
#define HOOK_PARAMETERS void *job
#define HOOK_ARGUMENTS job
#endif
#define QUOTE(name) #name
#define NAME_OF(macro) QUOTE(macro)

const char plugin_name[] = "Times jobeff's hook and filetxt's";
const char plugin_type[] = "jobcomp/timed";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

enum { JOBEFF, FILETXT, PLUGIN_COUNT };

static struct plugin {
    const char *name;
    void *library;
    int (*hook)(HOOK_PARAMETERS);
} plugins[PLUGIN_COUNT] = {[JOBEFF] = {.name = "jobeff"}, [FILETXT] = {.name = "filetxt"}};
static int times_file = -1;

/* For the entry points that take nothing or may be missing. */
static void call_each(const char *name)
{
    for (int i = 0; i < PLUGIN_COUNT; i++) {
        void (*function)(void) = (void (*)(void))dlsym(plugins[i].library, name);
        if (function)
            function();
    }
}

int init(void)
{
    char path[PATH_MAX];
    for (struct plugin *plugin = plugins; plugin < plugins + PLUGIN_COUNT; plugin++) {
        snprintf(path, sizeof path, "%s/jobcomp_%s.so", slurm_conf.plugindir, plugin->name);
        plugin->library = dlopen(path, RTLD_LAZY);
        if (!plugin->library)
            return SLURM_ERROR;
        plugin->hook = (int (*)(HOOK_PARAMETERS))dlsym(plugin->library, NAME_OF(END_HOOK));
    }
    call_each("init");
    snprintf(path, sizeof path, "%s.times", slurm_conf.job_comp_loc);
    times_file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    return times_file < 0 ? SLURM_ERROR : SLURM_SUCCESS;
}

void fini(void)
{
    call_each("fini");
    close(times_file);
}

/* Releases after 22.05 ignore the argument. */
int jobcomp_p_set_location(JOBCOMP_LOCATION_PARAMETER)
{
    for (int i = 0; i < PLUGIN_COUNT; i++)
        ((int (*)(char *))dlsym(plugins[i].library, __func__))(slurm_conf.job_comp_loc);
    return SLURM_SUCCESS;
}

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Whichever goes first warms the caches for the other, so they take turns. */
int END_HOOK(HOOK_PARAMETERS)
{
    static unsigned calls;
    int64_t took[PLUGIN_COUNT] = {0};
    for (unsigned turn = 0; turn < PLUGIN_COUNT; turn++) {
        unsigned i = (calls + turn) % PLUGIN_COUNT;
        int64_t started = now_ns();
        plugins[i].hook(HOOK_ARGUMENTS);
        took[i] = now_ns() - started;
    }
    calls++;
    dprintf(times_file, "%" PRId64 " %" PRId64 "\n", took[JOBEFF], took[FILETXT]);
    return SLURM_SUCCESS;
}

#if JOBCOMP_HAS_START_HOOK
int jobcomp_p_record_job_start(__attribute__((unused)) void *job,
                               __attribute__((unused)) uint32_t event)
{
    return SLURM_SUCCESS;
}
#endif

slurm_list *jobcomp_p_get_jobs(__attribute__((unused)) slurmdb_job_cond_t *condition)
{
    return NULL;
}
