#include "reader/show_nodes.h"

#include "reader/human.h"
#include "reader/sparkline.h"
#include "reader/table.h"

#include <stdio.h>

#define MOST_ROWS 32

/* clang-format off */
#define NODE_COLUMNS(X) \
    X(node, TEXT) X(mean_cores, REAL) X(peak_cores, REAL) X(mean_memory, BYTES) \
    X(peak_memory, BYTES) X(swap, BYTES) X(tasks, NUMBER) X(cpu_over_time, TEXT)
#define GPU_COLUMNS(X) \
    X(node, TEXT) X(gpu, NUMBER) X(mean_utilization, RATIO) X(peak_utilization, RATIO) \
    X(peak_memory, BYTES) X(memory, BYTES) X(remark, TEXT)

#define X(name, kind) C_TYPE_##kind name;
struct node_row { NODE_COLUMNS(X) };
struct gpu_row { GPU_COLUMNS(X) };
#undef X

#define X(name, kind) &(struct field){#name, KIND_##kind, offsetof(struct node_row, name), NULL},
static const struct field *const node_columns[] = {NODE_COLUMNS(X)};
#undef X
#define X(name, kind) &(struct field){#name, KIND_##kind, offsetof(struct gpu_row, name), NULL},
static const struct field *const gpu_columns[] = {GPU_COLUMNS(X)};
#undef X
/* clang-format on */

struct node {
    struct node_use use;
    struct node_rates rates;
};

struct survey {
    GArray *all; /* of struct node */
    const struct record *run;
    double idle_gpu_below;
    double start, step, busiest_cores;
    int nodes, idle_nodes, gpus, idle_gpus;
    struct words fullest;

    struct table *table;
    int rows;
    struct sparkline totals[SERIES_COUNT];
    int nodes_in_total[SERIES_COUNT];
};

static bool gpu_is_idle(const struct survey *survey, const struct gpu_use *gpu)
{
    return gpu->gpu_utilization_mean < survey->idle_gpu_below;
}

static void survey_node(const struct node_use *use, const struct node_rates *rates, void *context)
{
    struct survey *survey = context;
    g_array_append_vals(survey->all, &(struct node){*use, *rates}, 1);
    survey->start = fmin(survey->start, rates->start);
    survey->step = fmax(survey->step, rates->step);
    survey->busiest_cores = fmax(survey->busiest_cores, use->cpu_peak_cores);
    survey->nodes++;
    survey->idle_nodes += node_is_idle(use, as_real(survey->run->elapsed_seconds));
    if (use->memory_peak_bytes == as_real(survey->run->memory_node_peak_bytes))
        survey->fullest = words(" (%s)", use->node);
    survey->gpus += use->gpu_count;
    for (int i = 0; i < use->gpu_count; i++)
        survey->idle_gpus += gpu_is_idle(survey, &use->gpus[i]);
}

static double hundredths(double value)
{
    return round(100 * value) / 100;
}

static void add_node(const struct node_use *use, const struct node_rates *rates, void *context)
{
    struct survey *survey = context;
    for (int series = 0; series < SERIES_COUNT; series++) {
        sparkline_add(&survey->totals[series], rates, series);
        survey->nodes_in_total[series] += rates->counts[series] > 0;
    }
    if (!survey->table || survey->rows++ >= MOST_ROWS)
        return;
    struct sparkline cpu = sparkline_begin(survey->start, survey->step);
    sparkline_add(&cpu, rates, SERIES_CPU);
    g_autofree char *drawn = sparkline_draw(&cpu, fmax(1, survey->busiest_cores));
    double seconds = as_real(positive_or(survey->run->elapsed_seconds, UNKNOWN));
    table_add(survey->table, &(struct node_row){use->node, hundredths(use->cpu_seconds / seconds),
                                                hundredths(use->cpu_peak_cores),
                                                as_integer(use->memory_mean_bytes),
                                                as_integer(use->memory_peak_bytes),
                                                as_integer(use->swap_peak_bytes),
                                                as_integer(use->tasks_peak), drawn});
}

static void add_gpus(const struct node_use *use, G_GNUC_UNUSED const struct node_rates *rates,
                     void *context)
{
    struct survey *survey = context;
    for (const struct gpu_use *gpu = use->gpus;
         gpu < use->gpus + use->gpu_count && survey->rows++ < MOST_ROWS; gpu++) {
        const char *remark = gpu->gap                   ? gpu_gap_meaning(gpu->gap)
                             : gpu_is_idle(survey, gpu) ? "idle"
                                                        : "";
        table_add(survey->table,
                  &(struct gpu_row){use->node, as_integer(gpu->index), gpu->gpu_utilization_mean,
                                    gpu->gpu_utilization_peak,
                                    as_integer(gpu->gpu_memory_peak_bytes),
                                    as_integer(gpu->gpu_memory_bytes), remark});
    }
}

static void each_node(struct survey *survey, node_visitor_f visit)
{
    for (guint i = 0; i < survey->all->len; i++) {
        const struct node *node = &g_array_index(survey->all, struct node, i);
        visit(&node->use, &node->rates, survey);
    }
}

static void print_table(struct survey *survey, const struct field *const *columns, size_t count,
                        node_visitor_f add_rows, int rows)
{
    putchar('\n');
    survey->table = table_create(columns, count, true);
    survey->rows = 0;
    each_node(survey, add_rows);
    table_finish(g_steal_pointer(&survey->table));
    if (rows > MOST_ROWS)
        print_line("and %d more: see jobeff list --json -o per_node -j %s", rows - MOST_ROWS,
                   survey->run->id);
}

static void print_sparkline(const struct sparkline *line, const char *label, double full,
                            struct words scale)
{
    g_autofree char *drawn = sparkline_draw(line, full);
    if (line->count > 0)
        print_line("  %-6s %s  0 to %s", label, drawn, scale.text);
}

/* Each against its own peak, or one core, so that a small job has a shape too. */
static void print_sparklines(const struct survey *survey)
{
    const struct sparkline *totals = survey->totals;
    double cores = fmax(1, sparkline_highest(&totals[SERIES_CPU])),
           mib = fmax(1, sparkline_highest(&totals[SERIES_MEMORY]));
    if (MAX(totals[SERIES_CPU].count, totals[SERIES_MEMORY].count) < 2)
        return;
    putchar('\n');
    print_line("Over time, %s a character:", human_duration(survey->step).text);
    print_sparkline(&totals[SERIES_CPU], "CPU", cores, words("%.1f cores", cores));
    print_sparkline(&totals[SERIES_MEMORY], "Memory", mib, human_bytes(mib * BYTES_PER_MIB));
    print_sparkline(&totals[SERIES_GPU], "GPU", survey->nodes_in_total[SERIES_GPU], words("100%%"));
}

void show_nodes(const struct record *run, double idle_gpu_below)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct node));
    struct survey survey = {all, run, idle_gpu_below, .start = INFINITY, .step = 1};
    per_node_read(run->per_node, survey_node, &survey);
    for (int series = 0; series < SERIES_COUNT; series++)
        survey.totals[series] = sparkline_begin(survey.start, survey.step);
    if (survey.nodes > 1) {
        print_table(&survey, node_columns, G_N_ELEMENTS(node_columns), add_node, survey.nodes);
        if (known(run->memory_node_peak_bytes))
            print_line("Fullest node: %s%s", human_bytes((double)run->memory_node_peak_bytes).text,
                       survey.fullest.text);
        if (survey.idle_nodes > 0)
            print_line("%d of %d nodes idle", survey.idle_nodes, survey.nodes);
    } else {
        each_node(&survey, add_node);
    }
    if (survey.gpus > 0)
        print_table(&survey, gpu_columns, G_N_ELEMENTS(gpu_columns), add_gpus, survey.gpus);
    if (survey.idle_gpus > 0)
        print_line("%d of %d GPU%s idle", survey.idle_gpus, survey.gpus, plural(survey.gpus));
    print_sparklines(&survey);
}
