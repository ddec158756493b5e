/* The little of NVIDIA's management library that is needed, loaded at run time. Any call may block.
 */
#pragma once

#include "plugin/spank/cgroup.h"
#include "plugin/spank/gpu_set.h"

struct nvml;

/* NULL if the library is missing, too old or does not start. One at a time. */
struct nvml *nvml_open(const char *library);
void nvml_close(struct nvml *nvml);

/* Fills in each held GPU's device, or NULL. Returns why some have none. */
enum gpu_gap nvml_find(struct nvml *nvml, gpu_set held, void *devices[MOST_GPUS]);

/* NAN for what the device does not report. */
struct gpu_reading {
    double utilization, used_bytes, total_bytes;
    bool shared; /* a process of something else is on it */
};

struct gpu_reading nvml_read(struct nvml *nvml, void *device, const struct job_cgroup *cgroup);
