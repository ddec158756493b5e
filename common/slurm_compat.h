/* Every difference between Slurm releases, and what Slurm exports without declaring. */
#pragma once

#include <slurm/slurm.h>
#include <slurm/slurm_version.h>
#include <slurm/slurmdb.h>

#define SLURM_AT_LEAST(major, minor, micro) \
    (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(major, minor, micro))

#if !SLURM_AT_LEAST(22, 5, 0)
#error "jobeff needs Slurm 22.05 or later"
#endif

/* The typedefs of these changed name and level of indirection; the structs did not. */
typedef struct xlist slurm_list;
typedef struct listIterator slurm_iterator;
typedef struct hostlist slurm_hostlist;

#if SLURM_AT_LEAST(23, 2, 0)
#define JOBCOMP_LOCATION_PARAMETER void
#else
#define JOBCOMP_LOCATION_PARAMETER __attribute__((unused)) char *location
#endif

/* From 25.05 there are two hooks, each with an event, in place of jobcomp_p_log_record. */
#define JOBCOMP_HAS_START_HOOK SLURM_AT_LEAST(25, 5, 0)

#if SLURM_AT_LEAST(24, 11, 0)
#define QOS_CONDITION_WITH_DELETED .flags = QOS_COND_FLAG_WITH_DELETED
#else
#define QOS_CONDITION_WITH_DELETED .with_deleted = 1
#endif

/* What Slurm 22.05 puts in JobCompLoc when slurm.conf has none. */
#define SLURM_DEFAULT_JOBCOMP_LOCATION "/var/log/slurm_jobcomp.log"

/* The cgroup gatherer counts page cache: on cgroup v2 from 23.11, and on v1 too from 24.11. */
#define SLURM_CGROUP_COUNTS_CACHE(version) ((version) >= SLURM_VERSION_NUM(23, 11, 0))
#define SLURM_REPORTS_LAST_GPU_ONLY(version) ((version) < SLURM_VERSION_NUM(24, 5, 1))

/* Until 25.05 the extern step runs a sleep, which is not the job's. */
#define SLURM_EXTERN_STEP_PROCESSES (SLURM_AT_LEAST(25, 5, 0) ? 0 : 1)

extern slurm_conf_t slurm_conf;
extern void slurm_free_stats_response_msg(stats_info_response_msg_t *message);
extern time_t slurm_parse_time(const char *text, int in_the_past);
