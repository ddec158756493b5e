/* Nodes' summaries, from when they are acknowledged until their run has its record. */
#pragma once

#include "common/nodes/summary.h"
#include "common/store/store.h"

/* `text` is the summary as it was sent. A repeat changes nothing. */
bool store_add_summary(struct store *store, const struct summary *summary, const char *text,
                       GError **error);

/* The next three are about a job's summaries that began in `window`. */
bool store_count_summaries(struct store *store, int64_t job_id, struct span window, int64_t *count,
                           GError **error);

/* Returns their texts by node; of several from one node, the latest. */
GHashTable *store_summaries(struct store *store, int64_t job_id, struct span window,
                            GError **error);

bool store_drop_summaries(struct store *store, int64_t job_id, struct span window, GError **error);

/* Drops those whose run's other nodes can no longer report. */
bool store_expire_summaries(struct store *store, GError **error);
