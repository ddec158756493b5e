/* A report's row, and the one table of its fields. */
#pragma once

#include "reader/field_set.h"
#include "reader/report/details.h"

/* What a field needs beyond the totals. A metric's percentiles need NEEDS_METRIC << metric. */
enum { NEEDS_PREVIOUS = 1, NEEDS_WORST = 2, NEEDS_PEAKS = 4, NEEDS_METRIC = 8 };

/* Each is: name, kind, what it needs, its value from the totals `now` and `then` and from
 * `details`, and its meaning. */
/* clang-format off */
#define RESOURCE_FIELDS(X, unit, resource, noun) \
    X(unit##_hours, REAL, 0, held(now, resource), noun "-hours held") \
    X(used_##unit##_hours, REAL, 0, measured(now, resource, now->of[resource].used), noun "-hours used") \
    X(idle_##unit##_hours, REAL, 0, measured(now, resource, totals_idle(now, resource)), noun "-hours idle for certain") \
    X(uncertain_##unit##_hours, REAL, 0, measured(now, resource, now->of[resource].uncertain), noun "-hours idle by figures that may be too low") \
    X(unit##_measured, RATIO, 0, share_measured(now, resource), "share of the " noun "-hours that was measured")

#define PERCENTILE_FIELDS(X, name, kind, metric, convert, meaning) \
    X(median_##name, kind, NEEDS_METRIC << metric, convert(details->percentiles[metric][MEDIAN]), "median " meaning) \
    X(p95_##name, kind, NEEDS_METRIC << metric, convert(details->percentiles[metric][P95]), "95th percentile of " meaning)

#define ROW_FIELDS(X) \
    X(jobs, NUMBER, 0, now->runs, "runs") \
    X(never_started_jobs, NUMBER, 0, now->never_started, "runs that never started") \
    X(short_jobs, NUMBER, 0, now->short_runs, "runs of under a minute") \
    X(cpu_efficiency, RATIO, 0, efficiency(now, CPUS), "CPU-hours used / held, over measured runs") \
    X(core_efficiency, RATIO, 0, efficiency(now, CORES), "the same in physical cores") \
    X(memory_efficiency, RATIO, 0, efficiency(now, MEMORY), "the same for memory, counting each run's peak as used throughout") \
    X(gpu_utilization, RATIO, 0, efficiency(now, GPUS), "the same for GPUs: means from nodes, else peaks") \
    X(time_efficiency, RATIO, 0, share(now->time_used, now->time_allowed), "elapsed / time limit, weighted by cores") \
    RESOURCE_FIELDS(X, cpu, CPUS, "CPU") \
    RESOURCE_FIELDS(X, core, CORES, "core") \
    RESOURCE_FIELDS(X, node, NODES, "node") \
    RESOURCE_FIELDS(X, gpu, GPUS, "GPU") \
    RESOURCE_FIELDS(X, gib, MEMORY, "GiB") \
    X(requested_cpu_hours, REAL, 0, requested(now, CPUS), "CPU-hours asked for") \
    X(requested_core_hours, REAL, 0, requested(now, CORES), "core-hours asked for") \
    X(requested_node_hours, REAL, 0, requested(now, NODES), "node-hours asked for") \
    X(oom_core_hours, REAL, 0, lost(now, LOST_TO_MEMORY), "core-hours of runs that ran out of memory") \
    X(timeout_core_hours, REAL, 0, lost(now, LOST_TO_TIMEOUT), "core-hours of runs that ran out of time") \
    X(failed_core_hours, REAL, 0, lost(now, LOST_TO_FAILURE), "core-hours of runs that failed, or whose node did") \
    X(requeued_core_hours, REAL, 0, lost(now, LOST_TO_REQUEUE), "core-hours of runs that were requeued or preempted") \
    X(mean_wait_seconds, DURATION, 0, whole(share(now->wait_seconds, now->runs_with_wait)), "mean time from eligible to start") \
    X(energy_kwh, REAL, 0, now->runs_with_energy ? (double)now->energy_joules / 3.6e6 : NAN, "energy used") \
    X(energy_measured, RATIO, 0, share(now->runs_with_energy, now->runs - now->never_started), "share of the runs with an energy figure") \
    X(previous_jobs, NUMBER, NEEDS_PREVIOUS, then->runs, "runs in the period before") \
    X(previous_core_hours, REAL, NEEDS_PREVIOUS, held(then, CORES), "core_hours in the period before") \
    X(previous_idle_core_hours, REAL, NEEDS_PREVIOUS, measured(then, CORES, totals_idle(then, CORES)), "idle_core_hours in the period before") \
    X(previous_cpu_efficiency, RATIO, NEEDS_PREVIOUS, efficiency(then, CPUS), "cpu_efficiency in the period before") \
    X(previous_core_efficiency, RATIO, NEEDS_PREVIOUS, efficiency(then, CORES), "core_efficiency in the period before") \
    X(previous_memory_efficiency, RATIO, NEEDS_PREVIOUS, efficiency(then, MEMORY), "memory_efficiency in the period before") \
    X(previous_gpu_utilization, RATIO, NEEDS_PREVIOUS, efficiency(then, GPUS), "gpu_utilization in the period before") \
    X(core_efficiency_change, RATIO, NEEDS_PREVIOUS, efficiency(now, CORES) - efficiency(then, CORES), "core_efficiency less that of the period before") \
    X(peak_cores, NUMBER, NEEDS_PEAKS, whole(details->peaks[PEAK_CORES]), "most cores held at once") \
    X(peak_nodes, NUMBER, NEEDS_PEAKS, whole(details->peaks[PEAK_NODES]), "most nodes held at once, counting a node for each run on it") \
    X(peak_gpus, NUMBER, NEEDS_PEAKS, whole(details->peaks[PEAK_GPUS]), "most GPUs held at once") \
    PERCENTILE_FIELDS(X, wait_seconds, DURATION, OF_WAIT, whole, "wait") \
    PERCENTILE_FIELDS(X, elapsed_seconds, DURATION, OF_ELAPSED, whole, "elapsed time") \
    PERCENTILE_FIELDS(X, core_efficiency, RATIO, OF_CORE_EFFICIENCY, +, "core efficiency") \
    PERCENTILE_FIELDS(X, memory_efficiency, RATIO, OF_MEMORY_EFFICIENCY, +, "memory efficiency") \
    PERCENTILE_FIELDS(X, time_efficiency, RATIO, OF_TIME_EFFICIENCY, +, "time limit use") \
    PERCENTILE_FIELDS(X, memory_per_core_bytes, BYTES, OF_MEMORY_PER_CORE, whole, "peak memory per core") \
    PERCENTILE_FIELDS(X, memory_per_gpu_bytes, BYTES, OF_MEMORY_PER_GPU, whole, "peak GPU memory per GPU") \
    X(worst_jobs, TEXT, NEEDS_WORST, details->worst_list, "the runs that left most idle, of the resource sorted by")
/* clang-format on */

struct report_row {
    const char *labels[KEY_COUNT];
#define X(name, kind, needs, value, help) C_TYPE_##kind name;
    ROW_FIELDS(X)
#undef X
};

/* The keys come first, in the order of enum key. */
extern const struct field_set row_field_set;

unsigned row_field_needs(const struct field *field);

/* The key that a field is, or KEY_COUNT. */
enum key row_field_key(const struct field *field);

struct report_row row_of(const struct group *group);

/* Sorts the groups by at most MOST_SORT_KEYS of struct sort_key, then by their labels. */
#define MOST_SORT_KEYS 6
void rows_sort(GPtrArray *groups, const GArray *keys);
