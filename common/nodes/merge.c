#include "common/nodes/merge.h"

#include "common/formulas.h"
#include "common/nodes/per_node.h"

/* MUNGE refuses a node whose clock is further behind. */
#define MOST_CLOCK_LAG_SECONDS 300

bool summary_has_usage(const struct summary *summary)
{
    return !isnan(summary->use.cpu_seconds) || !isnan(summary->use.memory_peak_bytes);
}

/* Slurm cuts times to whole seconds. A job that is requeued and hurried on can start again within
 * the second in which it ended. */
struct span run_start_window(const struct run *run)
{
    return (struct span){(double)run->job.start_time -
                             (run->follows_earlier_run ? 1 : MOST_CLOCK_LAG_SECONDS),
                         (double)run->job.end_time + (may_run_again(&run->job) ? 0 : 2)};
}

static void replace_integer(int64_t *field, double value)
{
    *field = known_or(as_integer(value), *field);
}

static void replace_real(double *field, double value)
{
    if (!isnan(value))
        *field = rounded(value);
}

/* Unknown if any node's is. */
static struct node_use sum_of_nodes(const struct summary *summaries, size_t count)
{
    struct node_use sum = {0};
    for (size_t i = 0; i < count; i++) {
#define X(name) sum.name += summaries[i].use.name;
        NODE_FIGURES(X)
#undef X
    }
    return sum;
}

static struct timeline cpu_timeline(const struct summary *summaries, size_t count,
                                    struct span *life)
{
    double width = 0;
    *life = summaries->life;
    for (size_t i = 0; i < count; i++) {
        width = fmax(width, summaries[i].timelines->width);
        *life = (struct span){fmin(life->from, summaries[i].life.from),
                              fmax(life->to, summaries[i].life.to)};
    }
    struct timeline sum = timeline_begin(life->from, width);
    for (const struct summary *node = summaries; node < summaries + count; node++) {
        const struct timeline *own = &node->timelines[SERIES_CPU];
        for (int i = 0; i < TIMELINE_BUCKETS; i++)
            timeline_spread(&sum, timeline_bucket(own, i, node->life), own->amounts[i]);
    }
    return sum;
}

static void offer_cpu_peak(struct record *record, double cores, double seconds)
{
    if (isnan(cores) || cores <= record->cpu_peak_cores)
        return;
    record->cpu_peak_cores = rounded(cores);
    record->cpu_peak_window_seconds = rounded(seconds);
}

/* Buckets can be far longer than samples, so one node's own peak may beat their sum. */
static void merge_cpu_peak(struct record *record, const struct summary *summaries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        offer_cpu_peak(record, summaries[i].use.cpu_peak_cores,
                       summaries[i].use.cpu_peak_window_seconds);
    if (count == 1)
        return;
    struct span life;
    struct timeline sum = cpu_timeline(summaries, count, &life);
    double total = 0;
    for (int i = 0; i < TIMELINE_BUCKETS; i++) {
        double seconds = span_seconds(timeline_bucket(&sum, i, life));
        if (seconds >= SHORTEST_RATE_SECONDS)
            offer_cpu_peak(record, sum.amounts[i] / seconds, seconds);
        total += sum.amounts[i];
    }
    offer_cpu_peak(record, total / fmax(span_seconds(life), 1e-3), span_seconds(life));
}

/* Accounting alone sees the last seconds of what the extern step adopted. It also counts Slurm's
 * own work in starting each task, so a slightly larger figure says nothing. */
static void merge_cpu(struct record *record, double seconds)
{
    bool saw_more =
        !(record->notes & NOTE_CPU_OVER_ALLOCATION) && record->cpu_seconds > 1.01 * seconds + 1;
    if (!saw_more)
        record->cpu_seconds = rounded(seconds);
    record->notes &= ~(NOTE_CPU_MAY_BE_LOW | NOTE_NODES_UNMEASURED);
}

static void merge_memory(struct record *record, const struct node_use *sum,
                         const struct summary *summaries, size_t count)
{
    double fullest = 0;
    for (size_t i = 0; i < count; i++) {
        fullest = fmax(fullest, summaries[i].use.memory_peak_bytes);
        if (summaries[i].memory_peak_uncertain)
            record->notes |= NOTE_MEMORY_PEAK_UNCERTAIN;
    }
    replace_integer(&record->memory_peak_bytes, sum->memory_peak_bytes);
    replace_integer(&record->memory_mean_bytes, sum->memory_mean_bytes);
    replace_integer(&record->memory_node_peak_bytes, fullest);
    if (record->notes & NOTE_MEMORY_ESTIMATED)
        record->notes |= NOTE_CONCURRENT_STEPS;
    record->notes &= ~(NOTE_MEMORY_ESTIMATED | NOTE_MEMORY_MAY_INCLUDE_CACHE | NOTE_SHORT);
}

/* The nodes go on sampling a suspended job. */
static double suspension_factor(const struct record *record)
{
    double elapsed = as_real(record->elapsed_seconds);
    return elapsed > 0
               ? fmax(1, (as_real(record->end_time) - as_real(record->start_time)) / elapsed)
               : 1;
}

static void merge_gpus(struct record *record, struct summary *summaries, size_t count)
{
    struct gpu_use sum = {0};
    int64_t gpus = 0;
    for (struct summary *node = summaries; node < summaries + count; node++) {
        for (struct gpu_use *gpu = node->use.gpus; gpu < node->use.gpus + node->use.gpu_count;
             gpu++, gpus++) {
            if (record->gpus == 0) /* it held shards, or an MPS share */
                *gpu = gpu_unknown(gpu->index, GAP_SHARED);
            gpu->gpu_utilization_mean = at_most(
                gpu->gpu_utilization_mean * suspension_factor(record), gpu->gpu_utilization_peak);
#define X(name) sum.name += gpu->name;
            GPU_FIGURES(X)
#undef X
        }
    }
    if (gpus == 0 || gpus != known_or(record->gpus, gpus))
        return;
    replace_real(&record->gpu_utilization_mean, sum.gpu_utilization_mean / (double)gpus);
    replace_real(&record->gpu_utilization_peak, sum.gpu_utilization_peak / (double)gpus);
    replace_integer(&record->gpu_memory_peak_bytes, sum.gpu_memory_peak_bytes);
    replace_integer(&record->gpu_memory_bytes, sum.gpu_memory_bytes);
}

void record_merge_nodes(struct record *record, struct summary *summaries, size_t count,
                        GString *per_node)
{
    struct node_use sum = sum_of_nodes(summaries, count);
    if (!isnan(sum.cpu_seconds)) {
        merge_cpu(record, sum.cpu_seconds);
        merge_cpu_peak(record, summaries, count);
    }
    if (!isnan(sum.memory_peak_bytes))
        merge_memory(record, &sum, summaries, count);
    if (!isnan(sum.cpu_seconds + sum.memory_peak_bytes))
        record->notes &= ~NOTE_INCOMPLETE;
    replace_integer(&record->swap_peak_bytes, sum.swap_peak_bytes);
    replace_integer(&record->tasks_peak, sum.tasks_peak);
    merge_gpus(record, summaries, count);
    per_node_write(per_node, summaries, count);
    record->per_node = per_node->str;
    record->usage_source = USAGE_FROM_NODES;
    record_derive(record);
}
