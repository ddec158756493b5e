#include "common/slurmdbd/walk.h"

#define FIRST_WINDOW 15
#define FASTEST_GROWTH 4

/* After a quiet stretch, a wide window could land on a busy one, all in one message. */
#define WEEK (HOUR * 24 * 7)
#define FEWEST_WINDOWS 100

struct counted {
    run_visitor_f visit;
    void *context;
    int64_t runs;
};

static bool count_and_visit(const struct run *run, void *context, GError **error)
{
    struct counted *counted = context;
    counted->runs++;
    return counted->visit(run, counted->context, error);
}

struct walk walk_begin(int64_t from, int64_t to)
{
    return (struct walk){from, to, FIRST_WINDOW, CLAMP((to - from) / FEWEST_WINDOWS, HOUR, WEEK)};
}

bool walk_step(struct walk *walk, struct slurmdbd *slurmdbd, run_visitor_f visit, void *context,
               GError **error)
{
    struct counted counted = {visit, context, 0};
    int64_t end = MIN(walk->from + walk->window, walk->to);
    while (!slurmdbd_list_ended(slurmdbd, walk->from, end, count_and_visit, &counted, error)) {
        /* MaxQueryTimeRange is private to slurmdbd: only a refusal shows it. */
        if ((*error)->code != ERROR_TOO_MUCH || end - walk->from == 1)
            return false;
        g_clear_error(error);
        walk->window = walk->widest = (end - walk->from) / 2;
        end = walk->from + walk->window;
    }
    int64_t fitting = walk->window * RUNS_PER_LISTING / MAX(counted.runs, 1);
    walk->window = CLAMP(MIN(fitting, walk->window * FASTEST_GROWTH), 1, walk->widest);
    walk->from = end;
    return true;
}
