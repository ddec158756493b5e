/* What cannot be added up, and so takes a pass over the runs themselves. */
#pragma once

#include "reader/report/summary.h"

#define WORST_JOBS 3

enum metric {
    OF_WAIT,
    OF_ELAPSED,
    OF_CORE_EFFICIENCY,
    OF_MEMORY_EFFICIENCY,
    OF_TIME_EFFICIENCY,
    OF_MEMORY_PER_CORE,
    OF_MEMORY_PER_GPU,
    METRIC_COUNT
};
enum { MEDIAN, P95, PERCENTILE_COUNT };
enum { PEAK_CORES, PEAK_NODES, PEAK_GPUS, PEAK_COUNT };

struct details {
    const char *worst_ids[WORST_JOBS], *worst_list;
    int64_t worst_waste[WORST_JOBS];
    double percentiles[METRIC_COUNT][PERCENTILE_COUNT];
    double peaks[PEAK_COUNT];

    /* While a pass is under way. */
    int64_t first, count;
    double held[PEAK_COUNT];
};

/* Makes the group's details if it has none; their figures start unknown. */
struct details *details_of(struct group *group);

/* The queries are from summary_query. */
bool details_find_worst(struct summary *summary, struct store *store, const struct query *query,
                        enum resource resource, GError **error);
bool details_find_percentiles(struct summary *summary, struct store *store,
                              const struct query *query, unsigned metrics /* a bit for each */,
                              GError **error);
/* This query has no window: every run that held something during it counts, whenever it ended. */
bool details_find_peaks(struct summary *summary, struct store *store, const struct query *query,
                        struct window window, GError **error);
