/* Finds, by end time, the runs that the hook did not deliver. */
#pragma once

#include "plugin/recorder/waiting.h"

struct sweep;

struct sweep *sweep_create(struct slurmdbd *slurmdbd, struct waiting *waiting,
                           double interval_seconds);
void sweep_destroy(struct sweep *sweep);

/* Sweeps soon, and then often for a while: something is known to be on its way. */
void sweep_hurry(struct sweep *sweep);

/* The monotonic time of the next step; INT64_MAX while too many jobs are waiting. */
int64_t sweep_due(const struct sweep *sweep);

/* Makes one query. Sets *finished if that ended a sweep. */
bool sweep_step(struct sweep *sweep, struct store *store, bool *finished, GError **error);

/* Every run that ended before this time, and since recording began, has its record. */
bool sweep_settled_until(struct store *store, int64_t *time, GError **error);
