/* Totals of a window, mostly from rollups. */
#pragma once

#include "common/store/query.h"
#include "common/totals.h"

/* Called for each group of runs, and for each single run at a window's edge, with the fields that
 * may be grouped by. Returns the totals to add them to, or NULL with an error. */
typedef struct totals *(*totals_finder_f)(const struct record *group, void *context,
                                          GError **error);

struct rollup_reader;

/* NULL with no error if the query's conditions or `grouped` need fields that no rollup has.
 * The query must have no window. */
struct rollup_reader *rollup_reader_create(struct store *store, const struct query *query,
                                           const bool grouped[FIELD_COUNT], GError **error);
void rollup_reader_destroy(struct rollup_reader *reader);

/* Runs that ended in [start, end); with both UNKNOWN, those with no end time. Runs just outside may
 * be added and taken out again, which leaves their totals as they were. */
bool rollup_read(struct rollup_reader *reader, int64_t start, int64_t end, totals_finder_f find,
                 void *context, GError **error);

/* The same from the runs themselves, for any query. */
bool store_scan_totals(struct store *store, const struct query *query, totals_finder_f find,
                       void *context, GError **error);
