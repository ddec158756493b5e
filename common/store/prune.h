/* Deleting old runs. */
#pragma once

#include "common/store/store.h"

/* In one short transaction, deletes some of the runs that ended before `before` and whose rows are
 * numbered up to `last_row`. Call it until *deleted is 0. */
bool store_prune_some(struct store *store, int64_t before, int64_t last_row, int64_t *deleted,
                      GError **error);
