/* From a row of sacct's columns to a run. */
#pragma once

#include "common/import/columns.h"

static inline const struct row_id *row_id(const struct row *row)
{
    return row->id.present ? &row->id : &row->raw_id;
}

bool row_is_finished(const struct row *row);

/* Whether it has memory or other usage, which sacct prints for steps only. */
bool row_has_usage(const struct row *row);

void row_to_job(const struct row *row, struct run *run);

/* `usage_expected`: the file has usage columns, and the site a gatherer. */
struct step *row_to_step(const struct row *row, enum step_kind kind, bool usage_expected,
                         struct run *run);
