/* A report as one web page that needs nothing else. */
#pragma once

#include "reader/report/plan.h"

/* Prints nothing unless every figure could be read. */
bool page_print(const struct plan *plan, const struct options *options, struct store *store,
                GError **error);
