/* Which stored run, if any, a record describes. */
#pragma once

#include "common/job_id.h"
#include "common/store/database.h"

/* For a run being inserted: binds its id's base and part at this position and the next. */
void identity_add(struct store *store, sqlite3_stmt *statement, int position,
                  const struct record *record);

/* Fails if the record is from a file whose times seem to be in another zone than the store's. */
bool identity_find(struct store *store, const struct record *record, enum origin origin,
                   struct stored_run *found, GError **error);
