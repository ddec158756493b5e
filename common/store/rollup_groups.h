/* The numbers by which rollups know their groups. */
#pragma once

#include "common/store/database.h"
#include "common/store/rollup_layout.h"

/* By cube: a group's own number and, for one of OWNER_CUBE, those of the groups it is summed into.
 */
struct group_numbers {
    int32_t in[CUBE_COUNT];
};

/* Adds the group if it is new. Of the record, only the cube's fields are read. */
const struct group_numbers *rollup_groups_of(struct store *store, int cube,
                                             const struct record *record, GError **error);

/* The numbers last until this. */
void rollup_groups_forget(struct store *store);

/* At the start of a transaction: a pruning since the last may have dropped groups. Also brings
 * store->last_row_at_pruning up to date. */
bool rollup_groups_heed_pruning(struct store *store, GError **error);

/* The record has those of the cube's fields that the query wants, and the GPU type. It lasts for
 * the call. */
typedef bool (*group_visitor_f)(int64_t number, const struct record *group, void *context,
                                GError **error);

/* The cube's groups that meet the query's conditions. */
bool rollup_groups_scan(struct store *store, int cube, const struct query *query,
                        group_visitor_f visit, void *context, GError **error);

/* Those that have no run left, since they hold names. No change may be waiting to be flushed. */
bool rollup_groups_drop_empty(struct store *store, GError **error);
