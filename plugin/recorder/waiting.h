/* Jobs that have ended and have no record yet: fetched in batches until their usage is final. */
#pragma once

#include "common/slurmdbd/client.h"
#include "plugin/recorder/node_feed.h"

struct waiting;

struct waiting *waiting_create(struct slurmdbd *slurmdbd, struct node_feed *nodes);
void waiting_destroy(struct waiting *waiting);

/* Past a limit the job is dropped, for the sweep to find. `recorded` means that its run has an
 * incomplete record, which only wants amending. */
void waiting_add(struct waiting *waiting, struct job_selector job, int64_t end_time, bool recorded);

/* A node has sent a summary of the job, which may be waiting for it or want amending. */
void waiting_heard_from_node(struct waiting *waiting, uint32_t job_id);

/* For a run that has its record: a recorder may have acknowledged a summary, and died before it
 * amended that. */
bool waiting_add_if_amendable(struct waiting *waiting, struct store *store,
                              const struct record *job, GError **error);

size_t waiting_count(const struct waiting *waiting);

/* The earliest end time of a run that has no record yet; INT64_MAX if there is none. */
int64_t waiting_earliest_end(const struct waiting *waiting);

/* The monotonic time of the next fetch; INT64_MAX if there is none. */
int64_t waiting_due(const struct waiting *waiting);

/* Fetches one batch, and commits the runs that are final or out of time. */
bool waiting_fetch(struct waiting *waiting, struct store *store, GError **error);

/* Adds a run to the store's open transaction, beginning one if need be. */
bool waiting_record(struct waiting *waiting, struct store *store, const struct run *run,
                    GError **error);
