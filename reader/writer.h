/* Stores imported records on a thread of its own, while the next ones are being read. */
#pragma once

#include "common/store/store.h"

struct writer;

/* The store is the writer's until it finishes. */
struct writer *writer_start(struct store *store);

/* Copies the record. False once storing has failed; writer_finish says why. */
bool writer_add(struct writer *writer, const struct record *record, enum origin origin);

/* Commits what is left, adds to the counts of each outcome, and frees the writer. */
bool writer_finish(struct writer *writer, int64_t outcomes[PUT_OUTCOME_COUNT], GError **error);
