/* From a run to its record. No I/O, and no state. */
#pragma once

#include "common/run.h"

#define SHORT_RUN_SECONDS 60

/* The record's texts belong to the run. */
struct record record_from_run(const struct run *run, const struct site *site);

/* The better record of a run, keeping what only the poorer one knew of the job itself and, if
 * they were measured alike, of its usage. */
struct record record_amend(const struct record *poorer, const struct record *better,
                           bool with_usage);

/* Physical cores held where they are known, else CPUs; NAN if neither is. */
double record_cores(const struct record *record);

/* Whether any of the types is a MIG slice, such as a100_3g.20gb. */
bool gpu_type_is_mig(const char *type);

/* Sets the efficiencies, and the notes that follow from the figures alone. */
void record_derive(struct record *record);

/* Six decimals survive JSON unchanged, so the log and the database agree exactly. */
static inline double rounded(double value)
{
    return round(value * 1e6) / 1e6;
}

/* Unlike fmin, keeps an unknown unknown. */
static inline double at_most(double value, double limit)
{
    return value > limit ? limit : value;
}
