/* Gets summaries on their way. jobeff-courier does the sending, since a name look-up, MUNGE and the
 * network can all block, and a process can be ended. */
#pragma once

#include "plugin/spank/job.h"

/* Spools the summary, and gives a courier a moment to deliver it. */
void dispatch_summary(const struct job *job, const struct summary *summary);

/* In slurmd: a courier for what is left in the spool, which ends when slurmd does. */
void dispatch_keep_courier(const struct arguments *arguments);
void dispatch_dismiss_courier(void);
