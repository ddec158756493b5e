/* How recording is going, for jobeff status. */
#pragma once

#include "common/settings.h"
#include "common/store/heartbeat.h"
#include "common/store/store.h"
#include "reader/window.h"

struct problem {
    bool serious; /* records are missing or empty; otherwise they are only less exact */
    char *cause;
    const char *fix;
};

struct missing_run {
    char *id;
    int64_t end_time;
};

struct feeder {
    const char *cluster, *host; /* interned */
    int64_t heard_at;
};

struct health {
    const char *location; /* may hold a password */
    char *store;          /* does not */
    bool recorder_running;
    struct heartbeat heartbeat;
    int64_t newest_end, swept_at, queued_lines, incomplete_runs; /* UNKNOWN without a store */
    int64_t runs_from_nodes, runs_without_nodes;                 /* among the latest */
    int64_t unsent_records; /* at most; UNKNOWN unless PostgreSQL is fed from here */
    GArray *feeders;        /* of a store in PostgreSQL, one for each cluster */
    GArray *problems;

    struct window verified; /* unknown unless compared with slurmdbd */
    int64_t verified_runs;
    GArray *missing;
};

/* What stops the examination is one of the problems found. */
void health_examine(struct health *health, const char *location);

bool health_verify(struct health *health, struct window window, GError **error);
void health_clear(struct health *health);

void health_add_problem(struct health *health, bool serious, const char *fix, const char *format,
                        ...) G_GNUC_PRINTF(4, 5);
bool health_is_good(const struct health *health);
