/* Keeps jobs.jsonl in step with the database: one whole line per run, through any crash. */
#pragma once

#include "common/store/store.h"

/* Appends the queued lines. For the holder of the recorder's lock, outside a transaction. */
bool log_catch_up(struct store *store, GError **error);

bool log_count_queued(struct store *store, int64_t *count, GError **error);
