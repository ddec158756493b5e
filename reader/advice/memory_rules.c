/* Too much memory, and too little. All figures are per node. */
#include "reader/advice/rules.h"

#define LEAST_MIB 128

/* How far a run that ran out was from enough is not known. */
#define GROWTH_AFTER_RUNNING_OUT 2

struct memory_use {
    double most_held, highest_peak, highest_ceiling, most_mapped;
    double most_exhausted, most_that_sufficed; /* allocations */
    double lost_hours;
    int64_t exhausted_runs;
    const struct past_run *largest; /* the trusted run that held most */
    bool peak_hidden;               /* some run may have needed more than is known */
    bool follows_cpus;              /* some run's memory was not asked for per node */
    double most_on_whole_nodes;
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
    struct memory_use use = {.peak_hidden = inquiry->longest_is_unfinished};
    EACH_RUN (run, inquiry->history) {
        use.most_held = fmax(use.most_held, run->node_mib);
        use.highest_peak = fmax(use.highest_peak, run->node_peak_mib);
        use.highest_ceiling = fmax(use.highest_ceiling, run->node_ceiling_mib);
        use.most_mapped = fmax(use.most_mapped, run->mapped_mib);
        if (run->outcome == RAN_OUT_OF_MEMORY) {
            use.exhausted_runs++;
            use.most_exhausted = fmax(use.most_exhausted, run->node_mib);
            use.lost_hours += hours_of(run, run->cores);
        } else if (run->trusted) {
            use.most_that_sufficed = fmax(use.most_that_sufficed, run->node_mib);
        }
        bool telling = run->seconds >= inquiry->settings->shortest_run || run->nodes > 1;
        use.peak_hidden |= run->outcome == RAN_OUT_OF_TIME || run->memory_peak_uncertain ||
                           (telling && (isnan(run->node_peak_mib) || run->usage_incomplete));
        use.follows_cpus |= !run->memory_per_node;
        if (run->exclusive)
            use.most_on_whole_nodes = fmax(use.most_on_whole_nodes, run->node_mib);
        if (run->trusted && run->node_mib > (use.largest ? use.largest->node_mib : 0))
            use.largest = run;
    }
    return use;
}

/* Asks for at least this much, and for no less than any run held or needed. */
static void ask_for(struct inquiry *inquiry, const struct memory_use *use, double amount)
{
    struct request *request = &inquiry->advice->request;
    amount = fmax(amount, use->highest_peak * inquiry->settings->margin);
    request->node_mib = amount > use->most_held ? rounded_up(amount) : ceil(use->most_held);
    request->raises_limit |= amount > use->most_held;
}

/* A node that was held whole may have no more to give, and Slurm refuses a job that asks for it.
 * Returns what the evidence should say in place of a line. */
static const char *raise_above(struct inquiry *inquiry, const struct memory_use *use, double held,
                               double growth)
{
    if (use->most_on_whole_nodes >= held)
        return ", on whole nodes: if that is all they have, use larger nodes or more of them";
    ask_for(inquiry, use, held * growth);
    return "";
}

static void judge_exhaustion(struct inquiry *inquiry, const struct memory_use *use)
{
    if (use->most_exhausted == 0) {
        add_finding(inquiry, FINDING_out_of_memory, use->lost_hours, 1,
                    "%s ran out of memory: ask for more",
                    some_runs(inquiry, use->exhausted_runs).text);
    } else if (use->most_that_sufficed <= use->most_exhausted) { /* or the user has seen to it */
        const char *remedy =
            raise_above(inquiry, use, use->most_exhausted, GROWTH_AFTER_RUNNING_OUT);
        add_finding(inquiry, FINDING_out_of_memory, use->lost_hours, 1,
                    "%s ran out of memory, with %s a node%s",
                    some_runs(inquiry, use->exhausted_runs).text, mib(use->most_exhausted).text,
                    remedy);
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
    const char *remedy = raise_above(inquiry, use, use->most_held, inquiry->settings->margin);
    add_finding(inquiry, FINDING_memory_near_limit, hours, inquiry->settings->reserved_hour_weight,
                "%s peaked near the limit, at up to %s of %s a node%s",
                some_runs(inquiry, runs).text, mib(use->highest_peak).text,
                mib(use->most_held).text, remedy);
    return true;
}

static bool came_unasked(const struct past_run *run, const struct settings *settings)
{
    return run->exclusive ||
           (!run->memory_per_node &&
            run->node_mib * run->nodes <= settings->free_gib_per_cpu * 1024 * run->cpus);
}

static double room_for(double peak, const struct memory_use *use, const struct settings *settings)
{
    return rounded_up(peak * settings->margin + use->most_mapped);
}

static void judge_excess(struct inquiry *inquiry, const struct memory_use *use)
{
    const struct settings *settings = inquiry->settings;
    double seen = room_for(use->highest_peak, use, settings);
    double needed = fmax(seen, room_for(use->highest_ceiling, use, settings));
    double held = use->largest->node_mib, hours = 0;
    if (use->peak_hidden || came_unasked(use->largest, settings) ||
        use->highest_peak >= settings->excess_memory_below * held ||
        needed >= inquiry->latest->node_mib || held - needed < settings->excess_memory_gib * 1024)
        return;
    EACH_RUN (run, inquiry->history)
        if (!came_unasked(run, settings))
            hours += hours_of(run, (run->node_mib - needed) * run->nodes / 1024);
    g_autofree char *doubt =
        g_strdup_printf("; new cache may have hidden up to %s", mib(use->highest_ceiling).text);
    add_finding(inquiry, FINDING_excess_memory, hours, settings->gib_hour_weight,
                "%s peaked at %s of %s a node%s%s", which_run(inquiry, "largest").text,
                mib(use->highest_peak).text, mib(held).text,
                use->largest->nodes > 1 ? ", on its fullest" : "", needed > seen ? doubt : "");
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
    if (inquiry->cores > 0 && inquiry->advice->request.node_mib == 0 && use.follows_cpus)
        ask_for(inquiry, &use, use.most_held);
}
