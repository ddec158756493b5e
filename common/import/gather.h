/* Brings each job's row and its steps' rows together, in bounded memory. sacct prints them
 * together, but a file may have been sorted since. */
#pragma once

#include "common/import/columns.h"
#include "common/import/import.h"

struct gather;

struct gather *gather_create(struct import *import);
void gather_destroy(struct gather *gather);

bool gather_row(struct gather *gather, const struct row *row, bool has_usage_columns, int64_t line,
                GError **error);

/* For a row of which only the id could be read: a job is left out, and a step's usage is lost. */
bool gather_bad_row(struct gather *gather, const struct row *row, int64_t line, GError **error);

/* Adds a line to the name in the last row, if that was a job's. */
void gather_extend_name(struct gather *gather, const char *line);

/* Passes on every run that is left, except the last one if the input was cut short. */
bool gather_finish(struct gather *gather, bool cut_short, GError **error);
