/* Days, weeks and months, in $TZ. */
#pragma once

#include "reader/human.h"
#include "reader/window.h"

enum period { BY_DAY, BY_WEEK, BY_MONTH };

/* 2026-03-01, 2026-W09 or 2026-03: in the order of time. */
struct words period_label(enum period period, int64_t time);

/* The first second of the next one. */
int64_t period_end(enum period period, int64_t time);

/* The window of the same length that ends where this starts: in months if this is whole months,
 * and in days if it is whole days. */
struct window window_before(struct window window);
