/* Brings a job's memory.stat up to date.
 *
 * Linux adds up that file every 2 s, and when it is read after enough updates. Once a cgroup has
 * had enough, it stops counting them for those above it. A flush that races with a busy task can
 * clear only the upper counts, and the job's file then stands still however much the task does.
 * See memcg_rstat_updated in mm/memcontrol.c. */
#pragma once

#include "plugin/spank/cgroup.h"

/* `job` is the job's memory directory. */
void memory_stat_flush(const struct job_cgroup *cgroup, int job);
