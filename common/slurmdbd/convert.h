/* From slurmdbd's job row to a run. */
#pragma once

#include "common/slurmdbd/names.h"
#include "common/slurmdbd/nodes.h"

/* Ids, cluster, state, and submit and end times. */
void convert_identity(struct run *run, const slurmdb_job_rec_t *job);

/* Everything else, steps included. */
void convert_details(struct run *run, const slurmdb_job_rec_t *job, struct names *names,
                     const struct site *site);
