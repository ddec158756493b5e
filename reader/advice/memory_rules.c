/* Too much memory, and too little. All figures are per node. */
#include "reader/advice/rules.h"

#define LEAST_MIB 128

/* How far a run that ran out was from enough is not known. */
#define GROWTH_AFTER_RUNNING_OUT 2

struct memory_use {
    double most_held, highest_peak;
    double most_exhausted, most_that_sufficed; /* allocations */
    double lost_hours;
    int64_t exhausted_runs;
    const struct past_run *largest; /* the trusted run that held most */
    bool peak_hidden;               /* some run may have needed more than is known */
};

static struct words mib(double amount)
{
    return human_bytes(amount * 1024 * 1024);
}

static double rounded_up(double amount)
{
    double step = amount > 4096 ? 1024 : amount > 1024 ? 256 : 64;
    return fmax(LEAST_MIB, ceil(amount / step) * step);
}

static struct memory_use survey(const struct inquiry *inquiry)
{
    struct memory_use use = {0};
    EACH_RUN (run, inquiry->history) {
        use.most_held = fmax(use.most_held, run->node_mib);
        use.highest_peak = fmax(use.highest_peak, run->node_peak_mib);
        if (run->outcome == RAN_OUT_OF_MEMORY) {
            use.exhausted_runs++;
            use.most_exhausted = fmax(use.most_exhausted, run->node_mib);
            use.lost_hours += hours_of(run, run->cores);
        } else if (run->outcome == SUCCEEDED) {
            use.most_that_sufficed = fmax(use.most_that_sufficed, run->node_mib);
        }
        bool ran_on = run->seconds >= inquiry->settings->shortest_run &&
                      (run->outcome == SUCCEEDED || run->outcome == RAN_OUT_OF_TIME);
        use.peak_hidden |= ran_on && (isnan(run->node_peak_mib) || run->usage_incomplete ||
                                      run->outcome == RAN_OUT_OF_TIME);
        if (run->trusted && run->node_mib > (use.largest ? use.largest->node_mib : 0))
            use.largest = run;
    }
    return use;
}

static void judge_exhaustion(struct inquiry *inquiry, const struct memory_use *use)
{
    if (use->most_exhausted == 0) {
        add_finding(inquiry, FINDING_out_of_memory, use->lost_hours, 1,
                    "%s ran out of memory: ask for more",
                    some_runs(inquiry, use->exhausted_runs).text);
    } else if (use->most_that_sufficed <= use->most_exhausted) { /* or the user has seen to it */
        add_finding(inquiry, FINDING_out_of_memory, use->lost_hours, 1,
                    "%s ran out of memory, with %s a node",
                    some_runs(inquiry, use->exhausted_runs).text, mib(use->most_exhausted).text);
        inquiry->advice->request.node_mib =
            rounded_up(fmax(GROWTH_AFTER_RUNNING_OUT * use->most_exhausted, use->most_held));
    }
}

/* Page cache fills any limit, so a peak that includes it warns of nothing. */
static bool judge_nearness(struct inquiry *inquiry, const struct memory_use *use)
{
    double hours = 0;
    int64_t runs = 0;
    EACH_RUN (run, inquiry->history) {
        if (run->trusted && !run->memory_has_cache &&
            run->node_peak_mib >= inquiry->settings->memory_near_limit_above * use->most_held) {
            runs++;
            hours += hours_of(run, run->cores);
        }
    }
    if (runs == 0)
        return false;
    add_finding(inquiry, FINDING_memory_near_limit, hours, inquiry->settings->reserved_hour_weight,
                "%s peaked near the limit, at up to %s of %s a node", some_runs(inquiry, runs).text,
                mib(use->highest_peak).text, mib(use->most_held).text);
    inquiry->advice->request.node_mib =
        rounded_up(fmax(use->highest_peak, use->most_held) * inquiry->settings->margin);
    return true;
}

static bool came_unasked(const struct past_run *run, const struct settings *settings)
{
    return run->exclusive ||
           (!run->memory_per_node &&
            run->node_mib * run->nodes <= settings->free_gib_per_cpu * 1024 * run->cpus);
}

static void judge_excess(struct inquiry *inquiry, const struct memory_use *use)
{
    const struct settings *settings = inquiry->settings;
    double held = use->largest->node_mib, needed = rounded_up(use->highest_peak * settings->margin),
           hours = 0;
    if (use->peak_hidden || came_unasked(use->largest, settings) ||
        use->highest_peak >= settings->excess_memory_below * held || needed >= held ||
        held - needed < settings->excess_memory_gib * 1024)
        return;
    EACH_RUN (run, inquiry->history)
        if (!came_unasked(run, settings))
            hours += hours_of(run, (run->node_mib - needed) * run->nodes / 1024);
    add_finding(inquiry, FINDING_excess_memory, hours, settings->gib_hour_weight,
                "%s peaked at %s of %s a node", which_run(inquiry, "largest").text,
                mib(use->highest_peak).text, mib(held).text);
    inquiry->advice->request.node_mib = needed;
    inquiry->advice->saved_gib_hours = hours;
}

void judge_memory(struct inquiry *inquiry)
{
    struct memory_use use = survey(inquiry);
    if (use.exhausted_runs > 0)
        judge_exhaustion(inquiry, &use);
    else if (use.largest && !judge_nearness(inquiry, &use))
        judge_excess(inquiry, &use);

    /* Memory that was asked for per CPU would shrink with the CPUs. */
    struct request *request = &inquiry->advice->request;
    if (inquiry->cores > 0 && request->node_mib == 0 &&
        !(use.largest && use.largest->memory_per_node))
        request->node_mib = ceil(use.most_held);
}
