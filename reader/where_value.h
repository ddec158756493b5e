/* One comparison of --where, with its value read as the field's kind. */
#pragma once

#include "common/store/query.h"

/* `comparison` is SQL's, or ~ for "contains". A NULL value means unknown. */
bool where_compare(struct query *query, const struct field *field, const char *comparison,
                   const char *value, GError **error);

/* A final state, by name or abbreviation. */
const char *where_state(const char *text, GError **error);
