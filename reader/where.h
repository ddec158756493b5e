/* --where: comparisons of fields, with and, or, not and brackets. */
#pragma once

#include "common/store/query.h"

/* Adds the condition to the query. */
bool where_parse(const char *text, struct query *query, GError **error);
