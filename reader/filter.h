/* From sacct's filter options to a query. */
#pragma once

#include "common/store/query.h"
#include "reader/window.h"

#define MOST_IDS 10000

/* Adds the ids in a list with commas between. An item may be an output file such as slurm-7.out. */
bool filter_read_ids(const char *list, GArray *ids, GError **error);

/* -j and the operands. */
bool filter_ids(const struct options *options, GArray *ids, GError **error);

void filter_by_cluster(const struct options *options, struct query *query);

/* Every filter. */
bool filter_apply(const struct options *options, struct query *query, GError **error);
bool filter_apply_without_window(const struct options *options, struct query *query,
                                 GError **error);
