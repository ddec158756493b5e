/* The nodes' part in recording: their summaries go into the store, and from there into records. */
#pragma once

#include "common/run.h"
#include "common/store/heartbeat.h"
#include "common/store/store.h"

struct node_feed;

/* With port 0 nothing listens, and no run waits for its nodes. */
struct node_feed *node_feed_create(int port);
void node_feed_destroy(struct node_feed *feed);

/* To poll; -1 if there is nothing to. */
int node_feed_descriptor(const struct node_feed *feed);

/* Commits and acknowledges what has arrived, and adds the ids of its jobs to `job_ids`. The first
 * call starts listening. */
bool node_feed_take(struct node_feed *feed, struct store *store, GHashTable *job_ids,
                    GError **error);

/* Whether the record of a run should have its nodes' figures. */
bool node_feed_expects(const struct node_feed *feed, const struct record *record);

/* How long from now such a run should wait for them, in microseconds. */
int64_t node_feed_patience(const struct node_feed *feed, const struct record *record);

/* Gives the record its nodes' figures, which last until the next call, or else NOTE_NODES_MISSING.
 * The summaries that it uses leave the store with the open transaction. */
bool node_feed_merge(struct node_feed *feed, struct store *store, const struct run *run,
                     struct record *record, GError **error);

/* Whether the store has summaries of the job that no record has used. */
bool node_feed_holds(const struct node_feed *feed, struct store *store, int64_t job_id, bool *holds,
                     GError **error);

/* Drops a run's summaries, with the open transaction. */
bool node_feed_discard(struct store *store, const struct run *run, GError **error);

/* For a run that is recorded without them: remembers which nodes failed it. */
bool node_feed_give_up(struct node_feed *feed, struct store *store, const struct run *run,
                       GError **error);

void node_feed_describe(const struct node_feed *feed, struct node_report *report);
