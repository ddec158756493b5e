/* The highest sum of a figure over steps that ran at the same time. */
#pragma once

#include "common/run.h"

struct amount {
    int64_t value; /* or UNKNOWN */
    bool estimated;
};

typedef struct amount (*step_amount_f)(const struct step *step);

/* Unknown if no step has the figure. Estimated if a part was, or if srun steps were added up.
 * Takes O(n log n) time. */
struct amount overlap_peak(const GArray *steps, step_amount_f amount_of);
