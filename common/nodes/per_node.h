/* The record's per_node field: a JSON list of what each node measured. */
#pragma once

#include "common/nodes/summary.h"
#include "common/record.h"

/* A node whose mean is below this many cores, and whose GPUs did nothing, ran no work. */
#define IDLE_NODE_CORES 0.05

/* Means per bucket: cores, MiB, and utilisation over the node's GPUs. */
struct node_rates {
    double start, step;
    int counts[SERIES_COUNT]; /* 0 where unknown */
    double values[SERIES_COUNT][TIMELINE_BUCKETS];
};

void per_node_write(GString *out, const struct summary *summaries, size_t count);

typedef void (*node_visitor_f)(const struct node_use *use, const struct node_rates *rates,
                               void *context);

/* An imported list can hold anything: what is missing or odd reads as unknown. */
void per_node_read(const char *json, node_visitor_f visit, void *context);

/* The largest of one of the nodes' figures, or 0; far quicker than reading the list. */
#define PER_NODE_LARGEST(json, figure) per_node_largest(json, "\"" #figure "\":")
double per_node_largest(const char *json, const char *key);

bool node_is_idle(const struct node_use *use, double seconds);

/* NULL for GAP_NONE. */
const char *gpu_gap_meaning(enum gpu_gap gap);
