/* A job straight from slurmdbd, with the user's own rights. */
#pragma once

#include "common/job_id.h"
#include "common/slurmdbd/client.h"

/* Starts zeroed, and connects when first asked. */
struct live {
    struct slurmdbd *slurmdbd;
};

/* Adds the job's runs to `runs`, of struct record. One that has not ended has no end time. */
bool live_fetch(struct live *live, const char *cluster, const struct job_id *id, GArray *runs,
                GStringChunk *texts, GError **error);

void live_close(struct live *live);
