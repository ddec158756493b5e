/* One query to slurmdbd. */
#pragma once

#include "common/slurm_compat.h"
#include "common/slurmdbd/client.h"

struct question {
    slurmdb_job_cond_t condition;
    void *connection;
    slurm_list *jobs;
    int failure; /* an errno */
};

/* The cluster's name must outlast the question. */
struct question question_about_jobs(char *cluster, const struct job_selector *jobs, size_t count);

/* About the runs that ended in [from, to), without their steps. */
struct question question_about_ends(char *cluster, int64_t from, int64_t to);

/* Takes a question, and touches nothing else, so it can be a thread's function. */
void *question_ask(void *context);

void question_clear(struct question *question);
