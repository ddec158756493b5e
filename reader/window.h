/* -S and -E. */
#pragma once

#include "common/record.h"
#include "reader/options.h"

/* Runs that ended in [start, end). An edge that was not given is UNKNOWN. */
struct window {
    int64_t start, end;
};

bool window_parse(const struct options *options, struct window *window, GError **error);

/* sacct's spellings, in $TZ, or epoch seconds. */
bool time_parse(const char *text, int64_t *time, GError **error);
