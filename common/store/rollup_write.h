/* Keeps the rollups in the same transaction as the runs. */
#pragma once

#include "common/store/database.h"

/* `sign` is 1 for a run that is added, and -1 for one that is taken out. */
bool rollup_count(struct store *store, const struct record *record, int sign, GError **error);

/* Writes what has been counted; before every commit. */
bool rollup_flush(struct store *store, GError **error);

/* Forgets what has been counted; after a rollback, and at the end. */
void rollup_forget(struct store *store);

/* For a run that format 1 has counted in the other cubes. */
bool rollup_count_in_summed_cubes(struct store *store, const struct record *record, GError **error);
