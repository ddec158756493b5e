/* A report for Prometheus. */
#pragma once

#include "reader/report/plan.h"

bool metrics_print(const struct plan *plan, struct store *store, GError **error);
