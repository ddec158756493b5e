/* Which stored run, if any, a record describes. */
#pragma once

#include "common/job_id.h"
#include "common/store/database.h"

struct job_id identity_of(const struct record *record);

/* For a run that identity_find has been asked about. Returns the number of its new row. */
int64_t identity_add(struct store *store, struct job_id id, const struct record *record);

/* Fails if the record is from a file whose times seem to be in another zone than the store's. */
bool identity_find(struct store *store, const struct record *record, enum origin origin,
                   struct stored_run *found, GError **error);
