#include "plugin/spank/job.h"

#include "plugin/spank/log.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In the daemon's own environment, which a job cannot set. */
#define NODE_VARIABLE "SLURMD_NODENAME"

#define MOST_TRIES 500
#define PAUSE_MICROSECONDS 1000

bool job_identify(struct job *job, spank_t spank, int count, char **words, bool loudly)
{
    if (!arguments_parse(&job->arguments, count, words, loudly))
        return false;
    uint32_t id;
    const char *node = getenv(NODE_VARIABLE);
    if (spank_get_item(spank, S_JOB_ID, &id) != ESPANK_SUCCESS || !node ||
        snprintf(job->node, sizeof job->node, "%s", node) >= (int)sizeof job->node) {
        if (loudly)
            say("Slurm did not name the job, or the node in %d bytes", LONGEST_NODE_NAME);
        return false;
    }
    job->id = id;
    snprintf(job->readings_file, NAME_MAX, "%u.%s" SUFFIX_READINGS, job->id, job->node);
    snprintf(job->gpus_file, NAME_MAX, "%u.%s" SUFFIX_GPUS, job->id, job->node);
    return true;
}

int job_open_spool(const struct job *job)
{
    int spool = spool_open(job->arguments.spool);
    if (spool < 0)
        say("JobId=%u is not measured: cannot use %s: %s", job->id, job->arguments.spool,
            spool_failure(errno));
    return spool;
}

void job_leave_gpus(const struct job *job)
{
    const char *indexes = getenv("SLURM_JOB_GPUS");
    int spool = job_open_spool(job);
    if (spool < 0)
        return;
    if (!indexes)
        unlinkat(spool, job->gpus_file, 0);
    else if (!spool_write(spool, job->gpus_file, indexes, strlen(indexes)))
        say("JobId=%u: its GPUs are not measured: cannot write in %s: %s", job->id,
            job->arguments.spool, spool_failure(errno));
    close(spool);
}

bool job_may_try_again(int *tries)
{
    if ((errno != EACCES && errno != EPERM) || ++*tries > MOST_TRIES)
        return false;
    usleep(PAUSE_MICROSECONDS);
    return true;
}
