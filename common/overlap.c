#include "common/overlap.h"

/* Within one second, in this order. An instant step counts with the steps that span its second,
 * but not with other instant ones, which mostly follow each other. */
enum event_kind { STEP_ENDS, STEP_STARTS, STEP_IS_INSTANT };

struct event {
    int64_t time;
    enum event_kind kind;
    struct amount amount;
};

static int by_time(const void *left, const void *right)
{
    const struct event *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (int)a->kind - (int)b->kind;
}

static struct amount larger(struct amount a, struct amount b)
{
    return b.value > a.value ? b : a;
}

static struct amount sum(struct amount a, struct amount b)
{
    if (!known(a.value) || !known(b.value))
        return larger(a, b);
    int64_t value;
    if (__builtin_add_overflow(a.value, b.value, &value))
        value = INT64_MAX;
    return (struct amount){value, a.estimated || b.estimated};
}

static struct amount peak_of_events(struct event *events, size_t count)
{
    struct amount peak = {UNKNOWN, false};
    __int128_t running = 0;
    int estimates = 0;
    qsort(events, count, sizeof *events, by_time);
    for (const struct event *event = events; event < events + count; event++) {
        if (event->kind != STEP_ENDS) {
            struct amount others = {(int64_t)MIN(running, INT64_MAX),
                                    estimates > 0 || (running > 0 && event->amount.value > 0)};
            peak = larger(peak, sum(others, event->amount));
        }
        int sign = event->kind == STEP_STARTS ? 1 : event->kind == STEP_ENDS ? -1 : 0;
        running += (__int128_t)sign * event->amount.value;
        estimates += sign * event->amount.estimated;
    }
    return peak;
}

struct amount overlap_peak(const GArray *steps, step_amount_f amount_of)
{
    struct amount script = {UNKNOWN, false}, external = script, untimed = script;
    g_autofree struct event *events = NULL;
    size_t count = 0;

    for (guint i = 0; i < steps->len; i++) {
        const struct step *step = &g_array_index(steps, struct step, i);
        struct amount amount = amount_of(step);
        if (!known(amount.value))
            continue;
        if (step->kind == STEP_SCRIPT) {
            script = larger(script, amount);
        } else if (step->kind == STEP_EXTERN) {
            external = larger(external, amount);
        } else if (!known(step->start_time) || step->end_time < step->start_time) {
            untimed = larger(untimed, amount);
        } else {
            if (!events)
                events = g_new(struct event, 2 * (size_t)steps->len);
            bool instant = step->end_time == step->start_time;
            events[count++] =
                (struct event){step->start_time, instant ? STEP_IS_INSTANT : STEP_STARTS, amount};
            if (!instant)
                events[count++] = (struct event){step->end_time, STEP_ENDS, amount};
        }
    }
    /* The script and the extern step last as long as the job. */
    struct amount srun = events ? larger(untimed, peak_of_events(events, count)) : untimed;
    return sum(sum(script, external), srun);
}
