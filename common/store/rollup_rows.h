/* The rows of the rollups, by key. */
#pragma once

#include "common/store/database.h"

/* The packed totals last for the call. */
typedef bool (*rollup_visitor_f)(int64_t key, const uint8_t *packed, size_t length, void *context,
                                 GError **error);

/* From `first` up to, but not including, `end`. */
bool rollup_rows_in_range(struct store *store, int64_t first, int64_t end, rollup_visitor_f visit,
                          void *context, GError **error);

/* Of up to LIST_LENGTH keys, those that have a row, in any order. */
bool rollup_rows_at(struct store *store, const int64_t *keys, size_t count, rollup_visitor_f visit,
                    void *context, GError **error);

/* The lowest key that is not below `key`; INT64_MAX if there is none. */
bool rollup_rows_first_from(struct store *store, int64_t key, int64_t *first, GError **error);

/* Of up to LIST_LENGTH keys. Totals of nothing delete their row. */
bool rollup_rows_set(struct store *store, const int64_t *keys, const struct totals *totals,
                     size_t count, bool all_new, GError **error);

/* Adds to `sum`, or fails as for a damaged store. */
bool rollup_unpack(struct store *store, const uint8_t *packed, size_t length, struct totals *sum,
                   int sign, GError **error);
