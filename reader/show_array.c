#include "reader/show_array.h"

#include "common/state.h"
#include "reader/distribution.h"
#include "reader/human.h"
#include "reader/show_run.h"
#include "reader/table.h"

#include <inttypes.h>
#include <stdio.h>

#define WORST_TASKS 5

static const struct figure {
    const char *label;
    enum field_id field;
    bool histogram;
} FIGURES[] = {
    {"CPU efficiency", FIELD_cpu_efficiency, true},
    {"Core efficiency", FIELD_core_efficiency, false},
    {"Memory efficiency", FIELD_memory_efficiency, true},
    {"Time limit used", FIELD_time_efficiency, true},
    {"GPU peak utilization", FIELD_gpu_utilization_peak, true},
    {"Peak memory", FIELD_memory_peak_bytes, false},
    {"Peak GPU memory", FIELD_gpu_memory_peak_bytes, false},
    {"Elapsed", FIELD_elapsed_seconds, false},
};

struct tasks {
    GPtrArray *all, *judged;
    size_t unsuccessful, never_started, unfinished, earlier_runs;
    const char *range_state; /* of tasks that Slurm keeps as one row, without a count */
};

static void sort_out(const struct record *runs, size_t count, struct tasks *tasks)
{
    for (const struct record *run = runs; run < runs + count; run++) {
        if (is_array_range(run)) {
            tasks->range_state = run->state ? run->state : "CANCELLED";
            continue;
        }
        if (!is_last_run(run, runs + count)) {
            tasks->earlier_runs++;
            continue;
        }
        g_ptr_array_add(tasks->all, (void *)run);
        if (!has_ended(run))
            tasks->unfinished++;
        else if (run->notes & NOTE_NEVER_STARTED)
            tasks->never_started++;
        else if (run->state && !has_state(run, "COMPLETED"))
            tasks->unsuccessful++;
        else
            g_ptr_array_add(tasks->judged, (void *)run);
    }
}

static int by_state(const void *left, const void *right)
{
    return g_strcmp0((*(const struct record *const *)left)->state,
                     (*(const struct record *const *)right)->state);
}

static void print_states(const struct tasks *tasks)
{
    print_line("Tasks: %u%s", tasks->all->len, tasks->unfinished ? "" : " ended");
    g_ptr_array_sort(tasks->all, by_state);
    for (guint first = 0, end = 1; first < tasks->all->len; end++) {
        if (end < tasks->all->len &&
            by_state(&tasks->all->pdata[first], &tasks->all->pdata[end]) == 0)
            continue;
        const struct record *task = tasks->all->pdata[first];
        print_line("  %s: %u", task->state ? task->state : "state unknown", end - first);
        first = end;
    }
    if (tasks->range_state)
        print_line("  and a range of tasks that %s", state_is_final(tasks->range_state)
                                                         ? "were cancelled before they started"
                                                         : "are still pending");
    if (tasks->earlier_runs)
        print_line("  and %zu earlier run%s of requeued tasks", tasks->earlier_runs,
                   plural((int64_t)tasks->earlier_runs));
}

static void print_request(const struct tasks *tasks)
{
    const GPtrArray *typical = tasks->judged->len ? tasks->judged : tasks->all;
    if (typical->len == 0)
        return;
    const struct record *first = typical->pdata[0];
    bool varies = false;
    for (guint i = 1; i < typical->len; i++) {
        const struct record *task = typical->pdata[i];
        varies |= task->cpus != first->cpus || task->memory_bytes != first->memory_bytes ||
                  task->gpus != first->gpus ||
                  task->time_limit_seconds != first->time_limit_seconds;
    }
    if (varies)
        print_line("Tasks differ in what they held; these lines are for %s.", first->id);
    show_resources(first, " per task");
    if (known(first->time_limit_seconds))
        print_line("Time limit per task: %s",
                   human_duration((double)first->time_limit_seconds).text);
}

static GArray *values_of(const GPtrArray *tasks, const struct field *field)
{
    GArray *values = g_array_new(false, false, sizeof(double));
    for (guint i = 0; i < tasks->len; i++)
        if (field_is_known(tasks->pdata[i], field))
            distribution_add(values, field->kind == KIND_RATIO
                                         ? FIELD_REAL(tasks->pdata[i], field)
                                         : (double)FIELD_INTEGER(tasks->pdata[i], field));
    distribution_sort(values);
    return values;
}

static void print_statistics(const GPtrArray *tasks)
{
    print_line("%-20s %7s %11s %11s %11s %11s", "", "TASKS", "MEAN", "MEDIAN", "P95", "MAX");
    for (const struct figure *figure = FIGURES; figure < FIGURES + G_N_ELEMENTS(FIGURES);
         figure++) {
        const struct field *field = &record_fields[figure->field];
        struct words (*human)(double) = field->kind == KIND_RATIO   ? human_percent
                                        : field->kind == KIND_BYTES ? human_bytes
                                                                    : human_duration;
        g_autoptr(GArray) values = values_of(tasks, field);
        bool repeats_cpu = figure->field == FIELD_core_efficiency &&
                           ((const struct record *)tasks->pdata[0])->threads_per_core <= 1;
        if (values->len > 0 && !repeats_cpu)
            print_line("%-20s %7u %11s %11s %11s %11s", figure->label, values->len,
                       human(distribution_mean(values)).text,
                       human(distribution_median(values)).text,
                       human(distribution_percentile(values, 0.95)).text,
                       human(distribution_percentile(values, 1)).text);
    }
}

static void print_histograms(const GPtrArray *tasks)
{
    for (const struct figure *figure = FIGURES; figure < FIGURES + G_N_ELEMENTS(FIGURES);
         figure++) {
        g_autoptr(GArray) values = values_of(tasks, &record_fields[figure->field]);
        if (figure->histogram && values->len > 0) {
            printf("\n%s\n", figure->label);
            distribution_print_histogram(values);
        }
    }
}

static int by_idle_time(const void *left, const void *right)
{
    double a = fmax((*(const struct record *const *)left)->idle_core_seconds, -1),
           b = fmax((*(const struct record *const *)right)->idle_core_seconds, -1);
    return (a < b) - (a > b);
}

static void print_worst(GPtrArray *tasks)
{
    static const struct field *const columns[] = {
        &record_fields[FIELD_id], &record_fields[FIELD_elapsed_seconds],
        &record_fields[FIELD_idle_core_seconds], &record_fields[FIELD_cpu_efficiency],
        &record_fields[FIELD_memory_efficiency]};
    g_ptr_array_sort(tasks, by_idle_time);
    if (!(((const struct record *)tasks->pdata[0])->idle_core_seconds > 0))
        return;
    puts("\nWorst tasks, by idle core time");
    struct table *table = table_create(columns, G_N_ELEMENTS(columns), true);
    for (guint i = 0; i < MIN(tasks->len, WORST_TASKS); i++)
        table_add(table, tasks->pdata[i]);
    table_finish(table);
}

static void print_notes(const GPtrArray *tasks)
{
    for (int bit = 0; bit < NOTE_COUNT; bit++) {
        int64_t count = 0;
        for (guint i = 0; i < tasks->len; i++)
            count += ((const struct record *)tasks->pdata[i])->notes >> bit & 1;
        if (count > 0)
            print_line("Note, for %" PRId64 " task%s: %s", count, plural(count),
                       record_notes[bit].meaning);
    }
}

void show_array(const struct record *runs, size_t count)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GPtrArray) judged = g_ptr_array_new();
    struct tasks tasks = {.all = all, .judged = judged};
    sort_out(runs, count, &tasks);
    print_line("Array Job ID: %" PRId64, runs->array_job_id);
    show_owner(runs);
    print_states(&tasks);
    print_request(&tasks);
    putchar('\n');
    if (judged->len < all->len)
        print_line("Left out of the figures: %zu failed or cut short, %zu never started%s",
                   tasks.unsuccessful, tasks.never_started,
                   tasks.unfinished ? words(", %zu not ended", tasks.unfinished).text : "");
    if (judged->len == 0) {
        print_line("No task has completed, so there are no efficiencies.");
        return;
    }
    print_statistics(judged);
    print_notes(judged);
    print_histograms(judged);
    print_worst(judged);
}
