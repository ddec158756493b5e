/* Findings about a history of runs, and a request that would have served them all. */
#pragma once

#include "reader/advice/history.h"

/* The code, the unit of its hours, and its title. */
/* clang-format off */
#define FINDING_KINDS(X) \
    X(serial_code, "core", "Serial code on many cores") \
    X(idle_cpus, "core", "Idle CPUs") \
    X(idle_nodes, "core", "Idle nodes") \
    X(idle_gpus, "GPU", "Idle GPUs") \
    X(unused_gpus, "GPU", "Only some GPUs used") \
    X(excess_memory, "GiB", "Excess memory") \
    X(memory_near_limit, "core", "Memory near the limit") \
    X(out_of_memory, "core", "Out of memory") \
    X(padded_time_limit, "reserved core", "Padded time limit") \
    X(time_limit_exceeded, "core", "Time limit exceeded") \
    X(tiny_jobs, "core", "A flood of tiny jobs")

enum finding_kind {
#define X(code, unit, title) FINDING_##code,
    FINDING_KINDS(X)
#undef X
};
/* clang-format on */

struct finding {
    enum finding_kind kind;
    double hours; /* wasted, lost or at risk */
    double score; /* the same in core-hours, for ranking */
    char *evidence;
};

/* 0 where nothing is to change. */
struct request {
    double nodes, tasks, cpus_per_task, node_mib, minutes;
    bool raises_limit;
};

struct advice {
    GArray *findings; /* the highest score first */
    double score;
    struct request request;
    double saved_core_hours, saved_gib_hours, saved_reserved_hours;

    /* For whoever asked to fill in. */
    char *cluster, *user, *name, *latest_id;
    int64_t runs;
};

/* NULL if there is no finding. */
struct advice *advise(const GArray *history, const struct adviser *adviser);
void advice_destroy(struct advice *advice);
