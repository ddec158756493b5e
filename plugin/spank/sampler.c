#include "plugin/spank/sampler.h"

#include "common/slurm_compat.h"
#include "plugin/spank/files.h"
#include "plugin/spank/gpu_watch.h"
#include "plugin/spank/ledger.h"
#include "plugin/spank/log.h"
#include "plugin/spank/step.h"
#include "plugin/spank/tally.h"
#include "plugin/spank/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STOP_MARGIN_SECONDS 2
#define FIRST_LINGER_SECONDS 0.005

/* A job with many processes has them counted less often than it is sampled, to stay within this. */
#define CENSUS_ALLOWANCE_SECONDS 0.02
#define CENSUS_SHARE_OF_CORE 0.00003
/* Not timed, or one slow count would put off the next for minutes. */
#define CENSUS_SECONDS_PER_VISIT 20e-6

static struct sampler {
    const struct job *job;
    int spool, readings;
    struct worker worker;
    bool running;
    struct schedule schedule;
    atomic_bool located; /* the thread leaves the rest alone until then */

    struct job_cgroup cgroup;
    struct summary summary;
    struct tally tally;
    struct ledger ledger;
    double census_cost, lasting_memory_gap;
} sampler;

static struct memory_reading read_memory(void)
{
    return memory_read(&sampler.cgroup, false, &sampler.lasting_memory_gap);
}

static void take_step_readings(void)
{
    for (struct step_reading reading;
         read(sampler.readings, &reading, sizeof reading) == sizeof reading;) {
        if (!sampler.located)
            continue;
        if (!*reading.step) {
            gpu_watch_add(reading.gpus);
            continue;
        }
        reading.step[sizeof reading.step - 1] = '\0';
        ledger_enter(&sampler.ledger, reading.step, reading.cpu_seconds);
        tally_memory_peaks(&sampler.tally, reading.memory);
        tally_step(&sampler.tally, reading.tasks, reading.largest_process);
    }
}

/* A step sends its reading before its cgroup goes, so in this order none is missed. */
static void update_ledger(void)
{
    ledger_survey(&sampler.ledger, &sampler.cgroup);
    take_step_readings();
    ledger_tidy(&sampler.ledger);
}

static void take_census(double age)
{
    if (sampler.census_cost > CENSUS_ALLOWANCE_SECONDS + CENSUS_SHARE_OF_CORE * age)
        return;
    struct census census = census_take(&sampler.cgroup);
    tally_census(&sampler.tally, census);
    sampler.census_cost += CENSUS_SECONDS_PER_VISIT * census.visits;
}

static void take_gpus_from_prolog(void)
{
    char indexes[4 * MOST_GPUS];
    if (!file_read(sampler.spool, sampler.job->gpus_file, indexes, sizeof indexes))
        return;
    unlinkat(sampler.spool, sampler.job->gpus_file, 0);
    gpu_watch_add(gpu_set_parse(indexes));
}

static void sample(void)
{
    double now = schedule_now(&sampler.schedule);
    update_ledger();
    tally_cpu(&sampler.tally, now, ledger_total(&sampler.ledger));
    tally_memory(&sampler.tally, now, read_memory());
    take_census(now - sampler.schedule.start);
    take_gpus_from_prolog();
}

/* Slurm 22.05 ends the extern step at SIGTERM, while the others have KillWait to write their
 * checkpoints. The job is not over until they are, so this holds nothing up. */
static void outlast_other_steps(void)
{
    const struct schedule *schedule = &sampler.schedule;
    double began = schedule_now(schedule), waited = 0;
    while (waited < slurm_conf.kill_wait && census_take(&sampler.cgroup).tasks > 0) {
        if (waited >= 1)
            sample();
        double pause = fmin(1, fmax(FIRST_LINGER_SECONDS, waited / 4));
        schedule_wait(schedule, began + waited + pause, -1, sampler.readings);
        take_step_readings();
        waited = schedule_now(schedule) - began;
    }
}

/* Where no process ever ran, a missing counter means that no CPU was used. */
static double cpu_seconds(void)
{
    bool measured = sampler.ledger.has_counter || sampler.summary.use.tasks_peak == 0;
    return measured ? ledger_total(&sampler.ledger) : NAN;
}

static void *run(__attribute__((unused)) void *unused)
{
    pthread_setname_np(pthread_self(), "jobeff-sampler");
    const struct schedule *schedule = &sampler.schedule;
    double due = schedule_next(schedule, schedule->start);
    while (!schedule_wait(schedule, due, sampler.worker.stop, sampler.readings)) {
        take_step_readings();
        double now = schedule_now(schedule);
        if (sampler.located && now >= due)
            sample();
        else if (sampler.located && ledger_is_crowded(&sampler.ledger))
            update_ledger();
        if (now >= due)
            due = schedule_next(schedule, now);
    }
    if (sampler.located) {
        take_gpus_from_prolog();
        outlast_other_steps();
        update_ledger();
        tally_memory_peaks(&sampler.tally, read_memory());
        tally_finish(&sampler.tally, schedule_now(schedule), cpu_seconds());
    }
    ledger_clear(&sampler.ledger);
    return NULL;
}

static void close_files(void)
{
    int tries = 0;
    while (unlinkat(sampler.spool, sampler.job->readings_file, 0) != 0 && sampler.readings >= 0 &&
           job_may_try_again(&tries))
        continue;
    if (sampler.readings >= 0)
        close(sampler.readings);
    close(sampler.spool);
}

void sampler_start(const struct job *job)
{
    sampler.job = job;
    sampler.schedule = schedule_begin(job->arguments.interval_seconds);
    summary_begin(&sampler.summary, job->id, job->node, sampler.schedule.start,
                  sampler.schedule.interval);
    gpu_watch_prepare(job->arguments.nvml, &sampler.cgroup, &sampler.schedule);
    if ((sampler.spool = job_open_spool(job)) < 0)
        return;
    unlinkat(sampler.spool, job->readings_file, 0);
    sampler.readings =
        mkfifoat(sampler.spool, job->readings_file, 0600) == 0
            ? openat(sampler.spool, job->readings_file, O_RDWR | O_NONBLOCK | O_CLOEXEC)
            : -1;
    sampler.running = sampler.readings >= 0 && worker_start(&sampler.worker, run, NULL);
    if (sampler.running)
        return;
    say("JobId=%u is not measured: cannot start its sampler: %s", job->id, strerror(errno));
    close_files();
}

void sampler_locate(void)
{
    if (!sampler.running)
        return;
    /* With contain_spank this is a clone of slurmstepd, in the same cgroups. */
    if (!cgroup_locate(&sampler.cgroup, sampler.job->arguments.cgroups, getpid())) {
        say("JobId=%u is not measured: it has no cgroup; set ProctrackType=proctrack/cgroup",
            sampler.job->id);
        return;
    }
    sampler.tally = tally_begin(&sampler.summary, read_memory());
    ledger_survey(&sampler.ledger, &sampler.cgroup);
    ledger_start_from_here(&sampler.ledger);
    int tracked = cgroup_open(&sampler.cgroup, "freezer");
    if (tracked >= 0) {
        tally_census(&sampler.tally, (struct census){0});
        close(tracked);
    }
    sampler.located = true;
}

const struct summary *sampler_finish(void)
{
    if (!sampler.running)
        return NULL;
    sampler.running = false;
    if (!worker_finish(&sampler.worker, 1000 * (slurm_conf.kill_wait + STOP_MARGIN_SECONDS))) {
        say("JobId=%u has no summary: its sampler is stuck", sampler.job->id);
        return NULL;
    }
    gpu_watch_finish(&sampler.summary);
    close_files();
    return &sampler.summary;
}
