/* Slurm's node ranges, such as n[01-04,07]. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The names in a range; free with g_strfreev. Empty if it cannot be read. */
char **hostlist_expand(const char *range);

/* How many different nodes the ranges name. */
int64_t hostlist_count_distinct(const GPtrArray *ranges);
