/* The recorder's messages, for the slurmctld log or the journal, and its heartbeat. */
#pragma once

#include "common/store/heartbeat.h"

void say_info(const char *format, ...) G_GNUC_PRINTF(1, 2);
void say_error(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A failure that may last: logged when it starts, changes or ends, and retried ever more slowly. */
struct trouble {
    const char *consequence, *ending;
    char *cause; /* NULL while all is well */
    int64_t time, retry_at, retry_after;
};

void trouble_report(struct trouble *trouble, const GError *error);
void trouble_end(struct trouble *trouble);

/* Fills in the heartbeat's error from the first standing trouble, if any. */
void trouble_describe(const struct trouble *troubles, size_t count, struct heartbeat *heartbeat);
