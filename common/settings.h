/* jobeff.conf, and where the store is. */
#pragma once

#include "common/error.h"

/* The member, its key, and its default, least and greatest value. etc/jobeff.conf.example says
 * what each means. */
/* clang-format off */
#define NUMERIC_SETTINGS(X) \
    X(sweep_seconds, "SweepSeconds", 30, 1, 86400) \
    X(node_port, "NodePort", 0, 0, 65535) \
    X(margin, "AdviceMargin", 1.25, 1, 10) \
    X(shortest_run, "AdviceShortestRunSeconds", 300, 1, 1e7) \
    X(idle_cpu_below, "IdleCpuBelow", 0.5, 0, 1) \
    X(idle_gpu_below, "IdleGpuBelow", 0.15, 0, 1) \
    X(gpu_memory_full_above, "GpuMemoryFullAbove", 0.8, 0, 1) \
    X(excess_memory_below, "ExcessMemoryBelow", 0.5, 0, 1) \
    X(excess_memory_gib, "ExcessMemoryLeastGiB", 2, 0, 1e6) \
    X(free_gib_per_cpu, "FreeMemoryGiBPerCpu", 4, 0, 1e6) \
    X(memory_near_limit_above, "MemoryNearLimitAbove", 0.95, 0, 10) \
    X(padded_time_below, "PaddedTimeBelow", 0.25, 0, 1) \
    X(tiny_job_seconds, "TinyJobSeconds", 60, 0, 1e7) \
    X(tiny_job_count, "TinyJobCount", 100, 1, 1e9) \
    X(gpu_hour_weight, "GpuHourWeight", 16, 0, 1e6) \
    X(gib_hour_weight, "GiBHourWeight", 0.25, 0, 1e6) \
    X(reserved_hour_weight, "ReservedHourWeight", 0.02, 0, 1e6)
/* clang-format on */

struct settings {
    char *store, *postgres; /* NULL if not set */
#define X(member, key, standard, least, most) double member;
    NUMERIC_SETTINGS(X)
#undef X
};

/* Reads the jobeff.conf beside slurm.conf. Without one, the settings are the defaults. */
bool settings_load(struct settings *settings, GError **error);
void settings_clear(struct settings *settings);

/* Store= in jobeff.conf, else JobCompLoc if jobeff is the JobCompType, else the default. */
char *settings_store(const struct settings *settings, const char *jobcomp_type,
                     const char *jobcomp_location);

/* The same, without libslurm. Free either result with g_free. */
char *settings_find_store(const struct settings *settings);

/* The port for nodes' summaries: NodePort= in jobeff.conf, else port= in JobCompParams if jobeff is
 * the JobCompType, else 0. */
bool settings_node_port(const struct settings *settings, const char *jobcomp_type,
                        const char *jobcomp_parameters, int *port, GError **error);
