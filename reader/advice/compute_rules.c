/* Idle nodes, CPUs and GPUs. */
#include "reader/advice/rules.h"

/* One thread, with a little for its shell and I/O. */
#define SERIAL_CORES 1.1
#define SERIAL_PEAK_CORES 1.5

/* Neither the second thread of a core, nor the rest of an exclusive node. */
static double asked_cores(const struct past_run *run)
{
    return run->asked_cpus < run->cores ? run->asked_cpus
           : isnan(run->asked_cpus)     ? NAN
                                        : run->cores;
}

struct cpu_use {
    double busiest;                /* mean cores, of any run long enough to tell */
    double peak;                   /* NAN unless nodes measured it */
    const struct past_run *widest; /* of the trusted runs */
    bool can_be_cut;
};

/* Whether the tasks can be asked for again as they ran. Steps side by side need more tasks than any
 * one has, and a step with one task a node may be mpirun's launchers rather than its ranks. */
static bool layout_is_known(const struct past_run *run)
{
    return !run->steps_may_overlap && !(run->busy_nodes < run->nodes) &&
           fmodf(run->ranks, run->nodes) == 0 && (run->nodes == 1 || run->ranks > run->nodes);
}

static bool forbids_cut(const struct past_run *run, const struct past_run *widest,
                        const struct settings *settings)
{
    /* Fewer cores would not help what ran out of time, and whole nodes stay whole. */
    if (run->outcome == RAN_OUT_OF_TIME || run->exclusive || run->gpus > 0)
        return true;
    /* Memory that came with the CPUs has to be asked for, so it has to be known. */
    if (run->nodes != widest->nodes || isnan(run->node_mib) || run->ranks > widest->ranks)
        return true;
    return run->seconds >= settings->shortest_run &&
           (isnan(run->cpu_seconds) || run->usage_incomplete || !layout_is_known(run) ||
            (run->outcome == SUCCEEDED && run->ranks != widest->ranks));
}

static struct cpu_use survey_cpus(const struct inquiry *inquiry)
{
    struct cpu_use use = {.peak = NAN, .can_be_cut = !inquiry->longest_is_unfinished};
    EACH_RUN (run, inquiry->history) {
        if (run->seconds >= inquiry->settings->shortest_run)
            use.busiest = fmax(use.busiest, run->cpu_seconds / run->seconds);
        use.peak = fmax(use.peak, run->peak_cores);
        /* A GPU job's CPUs mostly come with its GPUs. */
        if (run->trusted && !isnan(run->cpu_seconds) && !(run->gpus > 0) &&
            asked_cores(run) > (use.widest ? asked_cores(use.widest) : 1))
            use.widest = run;
    }
    EACH_RUN (run, inquiry->history)
        if (use.widest && forbids_cut(run, use.widest, inquiry->settings))
            use.can_be_cut = false;
    return use;
}

/* The number of ranks is the program's business, so only the CPUs of each are cut. */
static void cut_cpus(struct inquiry *inquiry, const struct past_run *widest, double needed_cores)
{
    double ranks = fmax(widest->ranks, 1), cpus_per_core = widest->asked_cpus / asked_cores(widest);
    double cores_per_rank = ceil(needed_cores / ranks);
    if (cores_per_rank * ranks >= asked_cores(widest))
        return;
    struct request *request = &inquiry->advice->request;
    request->cpus_per_task = needed_cores == 1 ? 1 : ceil(cores_per_rank * cpus_per_core);
    request->tasks = ranks;
    request->nodes = widest->nodes;
    inquiry->cores = cores_per_rank * ranks;
    EACH_RUN (run, inquiry->history)
        inquiry->advice->saved_core_hours += hours_of(run, asked_cores(run) - inquiry->cores);
}

/* Nothing is cut for these, so a run need not have succeeded: idle sessions mostly time out. */
static bool tells_of_idling(const struct inquiry *inquiry, const struct past_run *run)
{
    return run->seconds >= inquiry->settings->shortest_run && !run->usage_incomplete;
}

/* Only the script knows whether it meant to use them, so there is no line to offer. */
static bool judge_nodes(struct inquiry *inquiry)
{
    double idle_hours = 0;
    int64_t runs = 0;
    const struct past_run *example = NULL;
    EACH_RUN (run, inquiry->history) {
        if (tells_of_idling(inquiry, run) && run->busy_nodes > 0 && run->busy_nodes < run->nodes) {
            runs++;
            idle_hours += hours_of(run, run->cores * (1 - run->busy_nodes / run->nodes));
            example = run;
        }
    }
    if (example)
        add_finding(inquiry, FINDING_idle_nodes, idle_hours, 1,
                    "%s left nodes idle, %sworking on %.0f of %.0f: start the work on all of them "
                    "with srun rather than ssh, or ask for fewer",
                    some_runs(inquiry, runs).text, runs > 1 ? "the latest " : "",
                    example->busy_nodes, example->nodes);
    return example != NULL;
}

void judge_cpus(struct inquiry *inquiry)
{
    if (judge_nodes(inquiry))
        return;
    struct cpu_use use = survey_cpus(inquiry);
    if (!use.widest)
        return;
    double asked = asked_cores(use.widest), idle_hours = 0;
    bool serial =
        use.busiest <= SERIAL_CORES && !(use.peak > SERIAL_PEAK_CORES) && !(use.widest->ranks > 1);
    double needed = serial ? 1 : ceil(use.busiest * inquiry->settings->margin);
    if (use.busiest >= inquiry->settings->idle_cpu_below * asked || needed >= asked ||
        asked_cores(inquiry->latest) <= needed)
        return;
    EACH_RUN (run, inquiry->history)
        if (!run->doubtful && !(run->gpus > 0))
            idle_hours += hours_of(run, asked_cores(run) - run->cpu_seconds / run->seconds);
    add_finding(inquiry, serial && use.busiest > 0.5 ? FINDING_serial_code : FINDING_idle_cpus,
                idle_hours, 1, "%s kept %.1f of %.0f cores busy on average%s",
                which_run(inquiry, "busiest").text, use.busiest, asked,
                isnan(use.peak) ? "" : words(", and at most %.1f", use.peak).text);
    if (use.can_be_cut)
        cut_cpus(inquiry, use.widest, needed);
}

static bool used_only_some_gpus(const struct inquiry *inquiry, const struct past_run *run)
{
    return tells_of_idling(inquiry, run) && run->busy_gpus > 0 && run->busy_gpus < run->gpus;
}

static void judge_unused_gpus(struct inquiry *inquiry)
{
    double idle_hours = 0, most_used = 0, most_held = 0;
    int64_t runs = 0;
    EACH_RUN (run, inquiry->history) {
        if (used_only_some_gpus(inquiry, run)) {
            runs++;
            idle_hours += hours_of(run, run->gpus - run->busy_gpus);
            most_used = fmax(most_used, run->busy_gpus);
            most_held = fmax(most_held, run->gpus);
        }
    }
    if (runs > 0)
        add_finding(
            inquiry, FINDING_unused_gpus, idle_hours, inquiry->settings->gpu_hour_weight,
            "%s used %s%.0f of %.0f GPUs: spread the work over all of them, or ask for fewer",
            some_runs(inquiry, runs).text, runs > 1 ? "at most " : "", most_used, most_held);
}

void judge_gpus(struct inquiry *inquiry)
{
    double idle_hours = 0, busiest = 0;
    int64_t idle_runs = 0;
    judge_unused_gpus(inquiry);
    EACH_RUN (run, inquiry->history) {
        bool counts = tells_of_idling(inquiry, run) && !run->gpu_blameless &&
                      !used_only_some_gpus(inquiry, run);
        if (counts && run->gpus > 0 && run->gpu_utilization < inquiry->settings->idle_gpu_below) {
            idle_runs++;
            idle_hours += hours_of(run, run->gpus * (1 - run->gpu_utilization));
            busiest = fmax(busiest, run->gpu_utilization);
        }
    }
    if (idle_runs > 0)
        add_finding(inquiry, FINDING_idle_gpus, idle_hours, inquiry->settings->gpu_hour_weight,
                    "%s used no more than %.0f%% of the GPUs held: check that the code runs on "
                    "them, or ask for fewer",
                    some_runs(inquiry, idle_runs).text, 100 * busiest);
}
