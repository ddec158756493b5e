/* Values as sacct prints them. Each reader takes a whole, non-empty text, and returns false for
 * anything else. */
#pragma once

#include "common/tres.h"

/* 12, or 1.50K. A count that was rounded to a unit is UNKNOWN. */
bool read_count(const char *text, int64_t *count);

/* 5.58G, 396K, or a bare number of `bare_unit`s. Returns what follows, or NULL. */
const char *read_size(const char *text, int64_t bare_unit, int64_t *bytes);

/* 1.23K, in thousands. */
bool read_energy(const char *text, int64_t *joules);

/* [D-]HH:MM:SS[.mmm], or MM:SS.mmm */
bool read_duration(const char *text, double *seconds);

/* 2026-03-01T10:00:00 in $TZ, or with a zone of its own, or epoch seconds. */
bool read_time(const char *text, int64_t *time);

/* cpu=4,mem=8G,...; in usage, cpu is a duration and a bare size is in bytes, not MiB. */
bool read_tres(const char *text, bool usage, struct tres *tres);

/* "CANCELLED by 1001" gives "CANCELLED". NULL if it is no state of Slurm's. */
const char *read_state(const char *text);
