/* Slurm's entry points. None ever reports a failure, which could end a job or drain a node. */
#include "common/slurm_compat.h"
#include "plugin/spank/dispatch.h"
#include "plugin/spank/sampler.h"
#include "plugin/spank/step.h"

#define UNUSED __attribute__((unused))

static struct job job;
static enum { IDLE, IN_EXTERN_STEP, IN_OTHER_STEP } role;

static void enter_step(spank_t spank, int count, char **words)
{
    uint32_t step;
    if (spank_get_item(spank, S_JOB_STEPID, &step) != ESPANK_SUCCESS ||
        !job_identify(&job, spank, count, words, step == SLURM_EXTERN_CONT))
        return;
    role = step == SLURM_EXTERN_CONT ? IN_EXTERN_STEP : IN_OTHER_STEP;
    if (role == IN_EXTERN_STEP)
        sampler_start(&job);
    else
        step_began(&job, spank, step);
}

#pragma GCC visibility push(default)

SPANK_PLUGIN(jobeff, 1)

int slurm_spank_init(spank_t spank, int count, char **words)
{
    if (spank_context() == S_CTX_REMOTE)
        enter_step(spank, count, words);
    else if (spank_context() == S_CTX_SLURMD && arguments_parse(&job.arguments, count, words, true))
        dispatch_keep_courier(&job.arguments);
    return ESPANK_SUCCESS;
}

int slurm_spank_job_prolog(spank_t spank, int count, char **words)
{
    if (job_identify(&job, spank, count, words, false))
        job_leave_gpus(&job);
    return ESPANK_SUCCESS;
}

int slurm_spank_task_post_fork(spank_t spank, UNUSED int count, UNUSED char **words)
{
    if (role == IN_EXTERN_STEP)
        sampler_locate();
    else if (role == IN_OTHER_STEP)
        step_task_forked(&job, spank);
    return ESPANK_SUCCESS;
}

int slurm_spank_task_exit(spank_t spank, UNUSED int count, UNUSED char **words)
{
    if (role == IN_OTHER_STEP)
        step_task_exited(&job, spank);
    return ESPANK_SUCCESS;
}

int slurm_spank_exit(UNUSED spank_t spank, UNUSED int count, UNUSED char **words)
{
    const struct summary *summary = role == IN_EXTERN_STEP ? sampler_finish() : NULL;
    if (summary)
        dispatch_summary(&job, summary);
    if (role == IN_OTHER_STEP)
        step_ended();
    return ESPANK_SUCCESS;
}

int slurm_spank_slurmd_exit(UNUSED spank_t spank, UNUSED int count, UNUSED char **words)
{
    dispatch_dismiss_courier();
    return ESPANK_SUCCESS;
}

#pragma GCC visibility pop
