/* A job's CPU time on this node, as the sum of its steps' counters. The job's own counter will not
 * do: on v2 it includes each slurmstepd, and on v1 it can vanish between steps. */
#pragma once

#include "plugin/spank/cgroup.h"

struct ledger {
    struct ledger_entry *entries;
    size_t count, capacity, count_when_tidied;
    double retired; /* of steps that are gone */
    bool has_counter, has_gap;
};

/* Reads every step's counter. */
void ledger_survey(struct ledger *ledger, const struct job_cgroup *cgroup);

/* Leaves out what the ledger has so far, which is an earlier run's or Slurm's own. */
void ledger_start_from_here(struct ledger *ledger);

/* A step's last reading; NAN if it had no counter. */
void ledger_enter(struct ledger *ledger, const char *step, double seconds);

/* Drops the steps that the last survey did not find. Enter their last readings first. */
void ledger_tidy(struct ledger *ledger);

/* Whether so many steps have ended that it needs a survey and tidying. */
bool ledger_is_crowded(const struct ledger *ledger);

/* NAN if some step could not be read. */
double ledger_total(const struct ledger *ledger);

void ledger_clear(struct ledger *ledger);
