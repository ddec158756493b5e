/* The runs of one job, array or recurring name, reduced to what advice needs. */
#pragma once

#include "common/settings.h"
#include "common/store/gpu_types.h"

struct adviser {
    struct settings settings;
    GHashTable *gpu_types;
};

/* The store may be NULL. Close the adviser, which starts zeroed, even after a failure. */
bool adviser_open(struct adviser *adviser, struct store *store, GError **error);
void adviser_close(struct adviser *adviser);

enum outcome { SUCCEEDED, RAN_OUT_OF_MEMORY, RAN_OUT_OF_TIME, ENDED_OTHERWISE };

/* Unknown is NAN. Floats, since a name can have millions of runs. */
struct past_run {
    float seconds, limit_seconds;
    float nodes, cpus, cores, asked_cpus, ranks, gpus;
    float cpu_seconds, gpu_utilization;
    float peak_cores,
        mapped_mib; /* files that a node mapped: with no room for them it would thrash */
    float busy_nodes, busy_gpus;
    float node_mib, node_peak_mib; /* the peak is of the fullest node */
    float node_ceiling_mib;        /* the peak if new cache hid a spike; 0 if unmeasured */
    enum outcome outcome : 8;
    bool trusted : 1;          /* successful, long enough, and with no doubt about its figures */
    bool doubtful : 1;         /* it may have used more than its figures say */
    bool usage_incomplete : 1; /* beyond its CPU time */
    bool steps_may_overlap : 1, memory_peak_uncertain : 1;
    bool exclusive : 1, memory_per_node : 1, memory_has_cache : 1, gpu_blameless : 1;
};

extern const bool history_fields[FIELD_COUNT];

/* An array of struct past_run. */
GArray *history_create(void);

/* Leaves out a run that never started. */
void history_add(GArray *history, const struct record *record, const struct adviser *adviser);

#define EACH_RUN(run, history) \
    for (const struct past_run *run = (const struct past_run *)(history)->data; \
         run < (const struct past_run *)(history)->data + (history)->len; run++)
