#include "reader/advice/history.h"

#include "common/formulas.h"
#include "common/nodes/per_node.h"
#include "common/totals.h"

/* Of any GPU that a cluster is likely to have. */
#define SMALLEST_GPU_MEMORY (8192 * MIB)

const bool history_fields[FIELD_COUNT] = {
    [FIELD_state] = true,
    [FIELD_notes] = true,
    [FIELD_elapsed_seconds] = true,
    [FIELD_time_limit_seconds] = true,
    [FIELD_nodes] = true,
    [FIELD_cpus] = true,
    [FIELD_threads_per_core] = true,
    [FIELD_requested_cpus] = true,
    [FIELD_ranks] = true,
    [FIELD_exclusive] = true,
    [FIELD_cpu_seconds] = true,
    [FIELD_memory_bytes] = true,
    [FIELD_memory_request_kind] = true,
    [FIELD_memory_peak_bytes] = true,
    [FIELD_memory_node_peak_bytes] = true,
    [FIELD_gpus] = true,
    [FIELD_gpu_type] = true,
    [FIELD_gpu_utilization_peak] = true,
    [FIELD_gpu_utilization_mean] = true,
    [FIELD_gpu_memory_peak_bytes] = true,
    [FIELD_gpu_memory_bytes] = true,
    [FIELD_per_node] = true,
    [FIELD_cpu_peak_cores] = true,
    [FIELD_memory_mean_bytes] = true,
    [FIELD_swap_peak_bytes] = true,
};

bool adviser_open(struct adviser *adviser, struct store *store, GError **error)
{
    return settings_load(&adviser->settings, error) &&
           (!store || (adviser->gpu_types = store_gpu_types(store, error)));
}

void adviser_close(struct adviser *adviser)
{
    settings_clear(&adviser->settings);
    if (adviser->gpu_types)
        g_hash_table_unref(adviser->gpu_types);
}

GArray *history_create(void)
{
    return g_array_sized_new(false, false, sizeof(struct past_run), 16);
}

static enum outcome outcome_of(const struct record *record)
{
    if (has_state(record, "COMPLETED"))
        return SUCCEEDED;
    if (has_state(record, "OUT_OF_MEMORY"))
        return RAN_OUT_OF_MEMORY;
    return has_state(record, "TIMEOUT") || has_state(record, "DEADLINE") ? RAN_OUT_OF_TIME
                                                                         : ENDED_OTHERWISE;
}

/* A type that has never shown use may be one that Slurm cannot measure, and a GPU whose memory is
 * full is needed however slow it is. */
static bool gpu_is_blameless(const struct record *record, const struct adviser *adviser)
{
    struct gpu_type type = gpu_type_named(adviser->gpu_types, record->gpu_type);
    double capacity =
        known(record->gpu_memory_bytes)
            ? (double)record->gpu_memory_bytes
            : (double)MAX(type.most_memory, SMALLEST_GPU_MEMORY) * (double)record->gpus;
    bool full =
        record->gpu_memory_peak_bytes > 0 &&
        (double)record->gpu_memory_peak_bytes >= adviser->settings.gpu_memory_full_above * capacity;
    return full || !type.has_shown_use;
}

/* To the nodes, a file that comes and goes between two samples looks like a spike. But no cache
 * takes a job past its limit and into swap. */
static bool peak_may_be_cache(const struct record *record, int64_t node_peak)
{
    bool overflowed = record->swap_peak_bytes > 0 &&
                      as_real(node_peak) * as_real(record->nodes) > as_real(record->memory_bytes);
    return record->notes & NOTE_MEMORY_MAY_INCLUDE_CACHE ||
           (record->notes & NOTE_MEMORY_PEAK_UNCERTAIN && !overflowed &&
            as_real(record->memory_mean_bytes) < as_real(record->memory_peak_bytes) / 4);
}

struct busy_count {
    const struct settings *settings;
    struct past_run *run;
};

/* A figure that is unknown counts as busy. */
static void count_busy(const struct node_use *use, G_GNUC_UNUSED const struct node_rates *rates,
                       void *context)
{
    const struct busy_count *count = context;
    const struct settings *settings = count->settings;
    count->run->busy_nodes -= (float)node_is_idle(use, count->run->seconds);
    for (const struct gpu_use *gpu = use->gpus; gpu < use->gpus + use->gpu_count; gpu++)
        count->run->busy_gpus -=
            (float)(gpu->gpu_utilization_mean < settings->idle_gpu_below &&
                    gpu->gpu_memory_peak_bytes <
                        settings->gpu_memory_full_above * gpu->gpu_memory_bytes);
}

void history_add(GArray *history, const struct record *record, const struct adviser *adviser)
{
    if (record->notes & NOTE_NEVER_STARTED)
        return;
    double nodes = as_real(record->nodes);
    int64_t node_peak =
        record->nodes == 1 ? record->memory_peak_bytes : record->memory_node_peak_bytes;
    struct past_run run = {
        .seconds = (float)as_real(record->elapsed_seconds),
        .limit_seconds = (float)as_real(record->time_limit_seconds),
        .nodes = (float)nodes,
        .cpus = (float)as_real(record->cpus),
        .cores = (float)record_cores(record),
        .asked_cpus = (float)as_real(
            known_or(record->requested_cpus, record->exclusive > 0 ? UNKNOWN : record->cpus)),
        .ranks = (float)as_real(record->ranks),
        .gpus = (float)as_real(record->gpus),
        .cpu_seconds = (float)record->cpu_seconds,
        .gpu_utilization = (float)record_gpu_utilization(record),
        .node_mib = (float)(as_real(record->memory_bytes) / MIB / nodes),
        .node_peak_mib = (float)(as_real(node_peak) / MIB),
        .peak_cores = (float)record->cpu_peak_cores,
        .mapped_mib = (float)(PER_NODE_LARGEST(record->per_node, mapped_file_bytes) / MIB),
        .node_ceiling_mib = (float)(PER_NODE_LARGEST(record->per_node, memory_ceiling_bytes) / MIB),
        .outcome = outcome_of(record),
        .doubtful = record->notes & (DOUBTFUL_NOTES | NOTE_CPU_OVER_ALLOCATION | NOTE_RESIZED),
        /* A file does not say, but holding more than twice the CPUs asked for is not hyperthreads.
         */
        .exclusive =
            record->exclusive > 0 || (!known(record->exclusive) &&
                                      as_real(record->cpus) > 2 * as_real(record->requested_cpus)),
        .usage_incomplete =
            record->notes & (NOTE_INCOMPLETE | NOTE_NODES_UNMEASURED | NOTE_RESIZED),
        .steps_may_overlap = record->notes & (NOTE_MEMORY_ESTIMATED | NOTE_CONCURRENT_STEPS),
        .memory_peak_uncertain = record->notes & NOTE_MEMORY_PEAK_UNCERTAIN,
        .memory_per_node = g_strcmp0(record->memory_request_kind, "node") == 0,
        .memory_has_cache = peak_may_be_cache(record, node_peak),
        .gpu_blameless = record->gpus > 0 && gpu_is_blameless(record, adviser),
    };
    run.busy_nodes = run.nodes;
    run.busy_gpus = run.gpus;
    if (run.nodes > 1 || run.gpus > 1)
        per_node_read(record->per_node, count_busy, &(struct busy_count){&adviser->settings, &run});
    run.trusted =
        run.outcome == SUCCEEDED && !run.doubtful && run.seconds >= adviser->settings.shortest_run;
    g_array_append_val(history, run);
}
