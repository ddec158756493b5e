#include "plugin/spank/step.h"

#include "common/slurm_compat.h"
#include "plugin/spank/cpuacct.h"
#include "plugin/spank/log.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* With SlurmdParameters=contain_spank these callbacks share only memory, so no descriptor is kept.
 */
static struct {
    struct job_cgroup cgroup;
    bool located, counts_own_cpu;
    uint32_t exited_tasks;
} step;

static void tell_sampler(const struct job *job, struct step_reading reading)
{
    char path[LONGEST_ARGUMENT + NAME_MAX + 1];
    snprintf(path, sizeof path, "%s/%s", job->arguments.spool, job->readings_file);
    /* As a reader too, this cannot get SIGPIPE. Without a sampler there is no such file. */
    int fifo = open(path, O_RDWR | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (fifo < 0)
        return;
    if (write(fifo, &reading, sizeof reading) < 0)
        say("JobId=%u: a step's reading is lost: %s", job->id, strerror(errno));
    close(fifo);
}

/* The prolog may not have said: it is not called with PrologFlags=RunInJob, and Slurm 26.05 tells
 * it of only one type of GPU. slurmstepd has set or cleared the variable, whatever the job had in
 * it. */
void step_began(const struct job *job, spank_t spank, uint32_t id)
{
    char indexes[4 * MOST_GPUS];
    bool has_all = id == SLURM_BATCH_SCRIPT || id == SLURM_INTERACTIVE_STEP;
    if (spank_getenv(spank, has_all ? "SLURM_JOB_GPUS" : "SLURM_STEP_GPUS", indexes,
                     sizeof indexes) == ESPANK_SUCCESS)
        tell_sampler(job, (struct step_reading){.gpus = gpu_set_parse(indexes)});
}

void step_task_forked(const struct job *job, spank_t spank)
{
    pid_t task;
    if (spank_get_item(spank, S_TASK_PID, &task) != ESPANK_SUCCESS)
        return;
    if (!step.located && (step.located = cgroup_locate(&step.cgroup, job->arguments.cgroups, task)))
        step.counts_own_cpu = cpuacct_is_missing(&step.cgroup);
    if (step.counts_own_cpu)
        cpuacct_attach(&step.cgroup, task);
}

static struct step_reading read_step(uint32_t tasks)
{
    struct step_reading reading = {.cpu_seconds = NAN, .tasks = tasks};
    memcpy(reading.step, step.cgroup.step, sizeof reading.step);
    int job = cgroup_open(&step.cgroup, "cpuacct");
    if (job >= 0) {
        reading.cpu_seconds = cgroup_step_cpu_seconds(&step.cgroup, job, reading.step);
        close(job);
    }
    reading.memory = memory_read(&step.cgroup, true, &(double){0});
    struct rusage ended;
    if (getrusage(RUSAGE_CHILDREN, &ended) == 0)
        reading.largest_process = 1024.0 * (double)ended.ru_maxrss;
    return reading;
}

void step_task_exited(const struct job *job, spank_t spank)
{
    uint32_t tasks;
    if (!step.located || spank_get_item(spank, S_JOB_LOCAL_TASK_COUNT, &tasks) != ESPANK_SUCCESS ||
        ++step.exited_tasks < tasks)
        return;
    tell_sampler(job, read_step(tasks));
}

void step_ended(void)
{
    if (step.counts_own_cpu)
        cpuacct_remove(&step.cgroup);
}
