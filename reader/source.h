/* Where the records come from. */
#pragma once

#include "common/store/query.h"
#include "reader/options.h"

/* --store, else $JOBEFF_STORE, else the configured store. Free with g_free. */
char *source_location(const struct options *options, GError **error);

struct store *source_open(const struct options *options, GError **error);
