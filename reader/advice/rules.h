/* One rule for each resource. A cut needs a trusted run, and is sized by the largest run of all. */
#pragma once

#include "reader/advice/advice.h"
#include "reader/human.h"

struct inquiry {
    const GArray *history;
    const struct settings *settings;
    struct advice *advice;
    const struct past_run *latest; /* of the trusted runs: the user may have acted already */
    bool longest_is_unfinished;    /* so nobody knows what it would have come to need */
    double cores;                  /* that the request leaves; 0 if they are not cut */
};

/* In this order: fewer CPUs change what memory and time must be asked for. */
void judge_cpus(struct inquiry *inquiry);
void judge_gpus(struct inquiry *inquiry);
void judge_memory(struct inquiry *inquiry);
void judge_time(struct inquiry *inquiry);
void judge_job_size(struct inquiry *inquiry);

void add_finding(struct inquiry *inquiry, enum finding_kind kind, double hours, double weight,
                 const char *format, ...) G_GNUC_PRINTF(5, 6);

/* 0 where a figure is unknown. */
static inline double hours_of(const struct past_run *run, double amount)
{
    return fmax(0, run->seconds * amount / 3600);
}

/* "it" for a single run, else such as "the busiest of 12 runs". */
struct words which_run(const struct inquiry *inquiry, const char *superlative);

/* "it" for a single run, else such as "3 of 12 runs". */
struct words some_runs(const struct inquiry *inquiry, int64_t count);
