/* The most that each row's runs held at once. Like Slurm's limits, and unlike the machine room,
 * this counts a node once for each run on it. */
#include "common/formulas.h"
#include "reader/report/details.h"

struct running {
    int64_t end_time;
    struct details *details;
    double held[PEAK_COUNT];
};

struct pass {
    struct summary *summary;
    GSequence *running; /* by end time */
};

static int by_end(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct running *a = left, *b = right;
    return (a->end_time > b->end_time) - (a->end_time < b->end_time);
}

static void change(struct details *details, const double *held, int sign)
{
    for (int i = 0; i < PEAK_COUNT; i++) {
        if (isnan(held[i]))
            continue;
        details->held[i] += sign * held[i];
        details->peaks[i] = fmax(details->peaks[i], details->held[i]);
    }
}

static bool start_run(const struct record *record, void *context, GError **error)
{
    struct pass *pass = context;
    struct details *total = details_of(&pass->summary->total);
    for (GSequenceIter *first;
         !g_sequence_iter_is_end(first = g_sequence_get_begin_iter(pass->running));) {
        const struct running *ended = g_sequence_get(first);
        if (ended->end_time > record->start_time)
            break;
        change(ended->details, ended->held, -1);
        change(total, ended->held, -1);
        g_sequence_remove(first);
    }
    struct group *group = summary_group_of(pass->summary, record, error);
    if (!group)
        return false;
    struct running run = {record->end_time,
                          details_of(group),
                          {record_cores(record), as_real(record->nodes), as_real(record->gpus)}};
    change(run.details, run.held, 1);
    change(total, run.held, 1);
    g_sequence_insert_sorted(pass->running, g_memdup2(&run, sizeof run), by_end, NULL);
    return true;
}

bool details_find_peaks(struct summary *summary, struct store *store, const struct query *query,
                        struct window window, GError **error)
{
    static const enum field_id fields[] = {FIELD_start_time,       FIELD_end_time, FIELD_cpus,
                                           FIELD_threads_per_core, FIELD_nodes,    FIELD_gpus};
    struct query *runs = summary_query(
        summary, query, (struct window){known(window.start) ? window.start + 1 : UNKNOWN, UNKNOWN});
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        runs->wanted[fields[i]] = true;
    g_string_append(runs->conditions, " AND start_time <= end_time AND start_time < ");
    query_append_integer(runs, known_or(window.end, END_OF_TIME));
    /* A run of no length goes first, so that it is over before the others of its second start. */
    g_string_append(runs->order, "start_time, +end_time, ");
    g_autoptr(GSequence) running = g_sequence_new(g_free);
    bool found = store_scan(store, runs, start_run, &(struct pass){summary, running}, error);
    query_destroy(runs);
    return found;
}
