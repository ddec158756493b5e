/* What an id selected: a job's runs, the parts of a heterogeneous job, or an array. */
#pragma once

#include "common/job_id.h"
#include "reader/advice/advice.h"

/* The runs are in order of cluster, user, id and submit time. */
void show_jobs(const struct record *runs, size_t count, const struct job_id *asked,
               const struct adviser *adviser);
