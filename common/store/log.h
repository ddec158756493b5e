/* Keeps jobs.jsonl in step with the database: one whole line per run, through any crash. */
#pragma once

#include "common/store/store.h"

/* What reached the file of the last append. On a full disk the database cannot take this down,
 * and the log may be moved or emptied to make room. Starts zeroed. */
struct log_memory {
    bool valid;
    size_t whole_bytes;
};

/* Appends the queued lines. For the holder of the recorder's lock, outside a transaction. */
bool log_catch_up(struct store *store, struct log_memory *memory, GError **error);

bool log_count_queued(struct store *store, int64_t *count, GError **error);
