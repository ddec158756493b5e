/* The figures on the page. */
#pragma once

#include "reader/report/period.h"
#include "reader/report/plan.h"

#define MOST_FINDINGS 8

struct content {
    struct window span; /* of the runs, within the plan's window; unknown if there are none */
    enum period period;
    struct summary *trend;
    GPtrArray *tables;    /* of struct summary * */
    GPtrArray *advice;    /* of struct advice * */
    int64_t advice_start; /* UNKNOWN unless advice is from the latest runs only */
};

/* Clear it even after a failure. */
bool content_gather(struct content *content, const struct plan *plan, struct store *store,
                    GError **error);
void content_clear(struct content *content);
