/* Time limits, and jobs too small to be worth scheduling. */
#include "reader/advice/rules.h"

#define LEAST_MINUTES 5

/* Below this, a shorter limit would hardly start a job sooner. */
#define LEAST_CUT_SECONDS 1800

/* How far a run that ran out was from its end is not known. */
#define GROWTH_AFTER_RUNNING_OUT 2

struct time_use {
    double longest, longest_after_cut;
    double most_exhausted, most_that_sufficed, most_trusted, most_allowed; /* limits */
    double lost_hours;
    int64_t exhausted_runs;
    bool cut_short; /* some run would have gone on */
    bool outgrown;  /* on fewer cores, some run would come too near its limit */
};

static double minutes_for(double seconds)
{
    double step = seconds > 6 * 3600 ? 60 : seconds > 3600 ? 15 : 5;
    return fmax(LEAST_MINUTES, ceil(seconds / 60 / step) * step);
}

static struct time_use survey(const struct inquiry *inquiry)
{
    struct time_use use = {.cut_short = inquiry->longest_is_unfinished};
    EACH_RUN (run, inquiry->history) {
        use.longest = fmax(use.longest, run->seconds);
        /* Mean use hides bursts. At worst, all of the CPU time was one, and now comes on top. */
        double extra = inquiry->cores > 0 ? fmax(run->cpu_seconds, 0) / inquiry->cores : 0;
        use.longest_after_cut = fmax(use.longest_after_cut, run->seconds + extra);
        use.outgrown |=
            extra > 0 && (run->seconds + extra) * inquiry->settings->margin > run->limit_seconds;
        use.most_allowed = fmax(use.most_allowed, run->limit_seconds);
        if (run->outcome == RAN_OUT_OF_TIME) {
            use.exhausted_runs++;
            use.most_exhausted = fmax(
                use.most_exhausted, isnan(run->limit_seconds) ? run->seconds : run->limit_seconds);
            use.lost_hours += hours_of(run, run->cores);
        } else if (run->trusted) {
            use.most_that_sufficed = fmax(use.most_that_sufficed, run->limit_seconds);
        }
        use.cut_short |= run->outcome == RAN_OUT_OF_MEMORY;
        if (run->trusted)
            use.most_trusted = fmax(use.most_trusted, run->limit_seconds);
    }
    return use;
}

static void judge_padding(struct inquiry *inquiry, const struct time_use *use, double minutes)
{
    double hours = 0;
    if (use->cut_short ||
        use->longest >= inquiry->settings->padded_time_below * use->most_trusted ||
        !(inquiry->latest->limit_seconds - 60 * minutes >= LEAST_CUT_SECONDS))
        return;
    EACH_RUN (run, inquiry->history)
        hours += fmax(0, (run->limit_seconds - 60 * minutes) * run->cores / 3600);
    add_finding(inquiry, FINDING_padded_time_limit, hours, inquiry->settings->reserved_hour_weight,
                "%s took %s of a limit of %s", which_run(inquiry, "longest").text,
                human_duration(use->longest).text, human_duration(use->most_trusted).text);
    inquiry->advice->request.minutes = minutes;
    inquiry->advice->saved_reserved_hours = hours;
}

/* Asks for at least this much, and for no less than any run was allowed. */
static void raise_to(struct inquiry *inquiry, const struct time_use *use, double minutes)
{
    struct request *request = &inquiry->advice->request;
    request->minutes = fmax(minutes, ceil(use->most_allowed / 60));
    request->raises_limit |= 60 * minutes > use->most_allowed;
}

void judge_time(struct inquiry *inquiry)
{
    struct time_use use = survey(inquiry);
    double minutes = minutes_for(use.longest_after_cut * inquiry->settings->margin);
    if (use.exhausted_runs == 0) {
        judge_padding(inquiry, &use, minutes);
        if (use.outgrown && inquiry->advice->request.minutes == 0)
            raise_to(inquiry, &use, minutes);
    } else if (use.most_that_sufficed <= use.most_exhausted) { /* or the user has seen to it */
        add_finding(inquiry, FINDING_time_limit_exceeded, use.lost_hours, 1,
                    "%s hit the limit of %s", some_runs(inquiry, use.exhausted_runs).text,
                    human_duration(use.most_exhausted).text);
        raise_to(inquiry, &use,
                 fmax(minutes, minutes_for(GROWTH_AFTER_RUNNING_OUT * use.most_exhausted)));
    }
}

void judge_job_size(struct inquiry *inquiry)
{
    double hours = 0;
    int64_t tiny_runs = 0;
    EACH_RUN (run, inquiry->history) {
        if (run->seconds < inquiry->settings->tiny_job_seconds) {
            tiny_runs++;
            hours += hours_of(run, run->cores);
        }
    }
    if ((double)tiny_runs >= inquiry->settings->tiny_job_count)
        add_finding(inquiry, FINDING_tiny_jobs, hours, 1,
                    "%s took under %.0f s: do several pieces of work in each job",
                    some_runs(inquiry, tiny_runs).text, inquiry->settings->tiny_job_seconds);
}
