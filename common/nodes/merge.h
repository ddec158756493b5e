/* From the summaries of all of a run's nodes to its figures. No I/O, and no state. */
#pragma once

#include "common/nodes/summary.h"
#include "common/run.h"

/* Replaces accounting's figures with those that every node knows. `per_node` receives the text of
 * that field. GPUs that the run held only a share of lose their figures in `summaries` too. */
void record_merge_nodes(struct record *record, struct summary *summaries, size_t count,
                        GString *per_node);

/* Whether the node found the job's cgroup. */
bool summary_has_usage(const struct summary *summary);

/* When, by its own clock, a node may have begun the summary of this run and of no other. */
struct span run_start_window(const struct run *run);
