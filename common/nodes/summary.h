/* What one node measured of one run, and the line of text in which that is spooled and sent.
 * Every figure is a double, and NAN if unknown. Uses libc alone. */
#pragma once

#include "common/nodes/timeline.h"

#include <stdbool.h>
#include <stddef.h>

#define MOST_GPUS 64
#define LONGEST_NODE_NAME 64
#define LONGEST_SUMMARY 12288
#define BYTES_PER_MIB 1048576.0

/* Over less, the kernel's accounting by ticks would distort a CPU rate. */
#define SHORTEST_RATE_SECONDS 0.9

/* Nodes and the recorder both keep a summary this long. */
#define SUMMARY_LIFE_SECONDS (7 * 86400L)

/* Named as the record's fields, where it has them. The order is stored: a change needs a new
 * SUMMARY_FORMAT. */
/* clang-format off */
#define NODE_FIGURES(X) \
    X(cpu_seconds) X(cpu_peak_cores) X(cpu_peak_window_seconds) X(memory_peak_bytes) \
    X(memory_mean_bytes) X(swap_peak_bytes) X(tasks_peak) X(mapped_file_bytes) \
    X(memory_ceiling_bytes)

#define GPU_FIGURES(X) \
    X(index) X(gpu_utilization_mean) X(gpu_utilization_peak) X(gpu_memory_peak_bytes) \
    X(gpu_memory_bytes)

/* Why a GPU's utilisation is unknown. Positions are stored. */
#define GPU_GAPS(X) \
    X(UNSAMPLED, unsampled, "it ended before the first sample, or NVML stopped answering") \
    X(NO_NVML, no_nvml, "NVIDIA's library, of driver 510 or later, did not start") \
    X(UNSUPPORTED, unsupported, "NVML does not report it") \
    X(MIG, mig, "MIG slices report no utilisation") \
    X(SHARED, shared, "it was shared with other jobs")

enum gpu_gap {
    GAP_NONE,
#define X(symbol, code, meaning) GAP_##symbol,
    GPU_GAPS(X)
#undef X
    GAP_COUNT
};

#define X(name) double name;
struct gpu_use {
    GPU_FIGURES(X)
    enum gpu_gap gap;
};

struct node_use {
    char node[LONGEST_NODE_NAME + 1];
    NODE_FIGURES(X)
    int gpu_count;
    struct gpu_use gpus[MOST_GPUS];
};
#undef X
/* clang-format on */

/* In CPU-seconds, MiB-seconds, and GPU-seconds of full use. */
enum series { SERIES_CPU, SERIES_MEMORY, SERIES_GPU, SERIES_COUNT };

struct summary {
    unsigned job_id;
    struct span life; /* by the node's clock */
    bool memory_peak_uncertain;
    struct timeline timelines[SERIES_COUNT]; /* all with the same buckets */
    struct node_use use;
};

/* Every figure starts unknown. */
void summary_begin(struct summary *summary, unsigned job_id, const char *node, double time,
                   double interval);

struct gpu_use gpu_unknown(double index, enum gpu_gap gap);

/* Returns the length. */
size_t summary_encode(const struct summary *summary, char text[LONGEST_SUMMARY]);

/* False unless the text is a whole summary whose figures are possible. */
bool summary_decode(const char *text, struct summary *summary);
