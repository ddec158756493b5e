/* Advice for every recurring job that a query selects. */
#pragma once

#include "common/store/query.h"
#include "reader/advice/advice.h"

/* Returns the `limit` highest scoring, of struct advice *, in order. Runs belong together if they
 * share a cluster, a user and a name; without a name, if they share a job or array. Sets *runs to
 * the number looked at. */
GPtrArray *advice_search(struct store *store, const struct query *query, size_t limit,
                         int64_t *runs, GError **error);
