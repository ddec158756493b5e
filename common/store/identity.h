/* Which stored run, if any, a record describes. */
#pragma once

#include "common/job_id.h"
#include "common/store/database.h"

struct job_id identity_of(const struct record *record);

/* For a run that has been looked for in this transaction. Returns the number of its new row. */
int64_t identity_add(struct store *store, struct job_id id, const struct record *record);

/* Fails if the record is from a file whose times seem to be in another zone than the store's. */
bool identity_find(struct store *store, const struct record *record, enum origin origin,
                   struct stored_run *found, GError **error);

#define SCREENED 16

/* With one question: how many of up to SCREENED runs, from the first on, are certainly not stored.
 */
bool identity_count_new(struct store *store, const struct record *records, size_t count,
                        size_t *new_runs, GError **error);
