/* Slurm's entry points. The job record is opaque here, so public headers are enough. */
#include "common/slurm_compat.h"
#include "plugin/jobcomp/queue.h"
#include "plugin/jobcomp/supervisor.h"

#include <stdarg.h>
#include <stdio.h>

#define EXPORTED __attribute__((visibility("default")))

/* Slurm exports these without declaring them. Weak, because a call to a missing one would end
 * slurmctld, and without them the recorder's sweep still finds every job. */
extern char *vxstrfmt(const char *format, va_list arguments) __attribute__((weak));
extern void slurm_xfree(void **pointer) __attribute__((weak));

/* A variable of slurmctld alone. `sacct -c` loads this plugin too. */
extern char slurmctld_config __attribute__((weak));

EXPORTED const char plugin_name[] = "Job efficiency records";
EXPORTED const char plugin_type[] = "jobcomp/jobeff";
EXPORTED const uint32_t plugin_version = SLURM_VERSION_NUMBER;

static void *slurm_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = vxstrfmt(format, arguments);
    va_end(arguments);
    return text;
}

/* Runs under the controller's write locks. */
static int note_job_end(void *job)
{
    void *id = vxstrfmt && slurm_xfree ? slurm_format("%pJ", job) : NULL;
    if (id) {
        queue_push(id);
        slurm_xfree(&id);
    }
    return SLURM_SUCCESS;
}

#if JOBCOMP_HAS_START_HOOK
EXPORTED int jobcomp_p_record_job_end(void *job, __attribute__((unused)) uint32_t event)
{
    return note_job_end(job);
}

EXPORTED int jobcomp_p_record_job_start(__attribute__((unused)) void *job,
                                        __attribute__((unused)) uint32_t event)
{
    return SLURM_SUCCESS;
}
#else
EXPORTED int jobcomp_p_log_record(void *job)
{
    return note_job_end(job);
}
#endif

/* Called at start, at log rotation and at an in-process reconfigure. A failure would be fatal
 * to slurmctld, so there is none. The recorder reads JobCompLoc itself. */
EXPORTED int jobcomp_p_set_location(JOBCOMP_LOCATION_PARAMETER)
{
    if (&slurmctld_config)
        supervisor_start(slurm_conf.slurm_conf);
    return SLURM_SUCCESS;
}

EXPORTED slurm_list *jobcomp_p_get_jobs(__attribute__((unused)) slurmdb_job_cond_t *condition)
{
    fputs("jobcomp/jobeff: sacct -c cannot read these records; use `jobeff list`\n", stderr);
    return slurm_list_create(NULL);
}

EXPORTED void fini(void)
{
    supervisor_stop();
}
