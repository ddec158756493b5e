/* The little of NVIDIA's management library that is needed, loaded at run time. Any call may block.
 */
#pragma once

#include "common/nodes/summary.h"
#include "plugin/spank/cgroup.h"

struct nvml;

/* NULL if the library is missing, too old or does not start. One at a time. */
struct nvml *nvml_open(const char *library);
void nvml_close(struct nvml *nvml);

/* Finds the device of each GPU by Slurm's index, or sets its gap. */
void nvml_find(struct nvml *nvml, struct gpu_use *gpus, int count, void **devices);

/* NAN for what the device does not report. */
struct gpu_reading {
    double utilization, used_bytes, total_bytes;
    bool shared; /* a process of something else is on it */
};

struct gpu_reading nvml_read(struct nvml *nvml, void *device, const struct job_cgroup *cgroup);
