#include "plugin/spank/nvml.h"

#include <dlfcn.h>
#include <math.h>

#define MOST_PROCESSES 256

/* These follow NVML's binary interface. */
enum { SUCCESS = 0, MIG_ENABLED = 1 };

struct utilization {
    unsigned gpu, memory;
};

struct memory {
    unsigned version;
    unsigned long long total, reserved, free, used;
};
#define MEMORY_VERSION (sizeof(struct memory) | 2U << 24)

struct process {
    unsigned pid;
    unsigned long long used_memory;
    unsigned gpu_instance, compute_instance;
};

/* clang-format off */
#define CALLS(X) \
    X(nvmlInit_v2, void) \
    X(nvmlShutdown, void) \
    X(nvmlDeviceGetCount_v2, unsigned *) \
    X(nvmlDeviceGetHandleByIndex_v2, unsigned, void **) \
    X(nvmlDeviceGetMigMode, void *, unsigned *, unsigned *) \
    X(nvmlDeviceGetUtilizationRates, void *, struct utilization *) \
    X(nvmlDeviceGetMemoryInfo_v2, void *, struct memory *) \
    X(nvmlDeviceGetComputeRunningProcesses_v3, void *, unsigned *, struct process *)
/* clang-format on */

struct nvml {
#define X(name, ...) int (*name)(__VA_ARGS__);
    CALLS(X)
#undef X
};

/* The library stays loaded: it may have threads of its own, and Slurm may be using it. */
struct nvml *nvml_open(const char *library)
{
    static struct nvml nvml;
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
#define X(name, ...) (nvml.name = dlsym(handle, #name)) &&
    return handle && CALLS(X) nvml.nvmlInit_v2() == SUCCESS ? &nvml : NULL;
#undef X
}

void nvml_close(struct nvml *nvml)
{
    if (nvml)
        nvml->nvmlShutdown();
}

static bool is_split(struct nvml *nvml, void *device)
{
    unsigned mode, pending;
    return nvml->nvmlDeviceGetMigMode(device, &mode, &pending) == SUCCESS && mode == MIG_ENABLED;
}

/* Slurm numbers GPUs in NVML's order, but counts each MIG slice, which shifts the later ones. Where
 * the job's cgroup hides other jobs' GPUs from this process, those listed are the job's. One that
 * is listed but does not answer keeps its place. */
enum gpu_gap nvml_find(struct nvml *nvml, gpu_set held, void *devices[MOST_GPUS])
{
    void *all[MOST_GPUS] = {NULL};
    unsigned listed = 0;
    int first_split = MOST_GPUS;
    if (nvml->nvmlDeviceGetCount_v2(&listed) != SUCCESS)
        listed = 0;
    for (int i = 0; i < (int)listed && i < MOST_GPUS; i++) {
        if (nvml->nvmlDeviceGetHandleByIndex_v2(i, &all[i]) != SUCCESS)
            all[i] = NULL;
        else if (i < first_split && is_split(nvml, all[i]))
            first_split = i;
    }
    bool only_own = (int)listed == __builtin_popcountll(held) && first_split == MOST_GPUS;
    int taken = 0;
    EACH_GPU (index, held)
        devices[index] = only_own ? all[taken++] : index < first_split ? all[index] : NULL;
    return first_split < MOST_GPUS ? GAP_MIG : GAP_UNSUPPORTED;
}

static bool is_shared(struct nvml *nvml, void *device, const struct job_cgroup *cgroup)
{
    struct process processes[2 * MOST_PROCESSES]; /* some drivers' entries are longer */
    unsigned count = MOST_PROCESSES;
    if (nvml->nvmlDeviceGetComputeRunningProcesses_v3(device, &count, processes) != SUCCESS)
        return false;
    for (unsigned i = 0; i < count && i < MOST_PROCESSES; i++)
        if (cgroup_excludes(cgroup, (pid_t)processes[i].pid))
            return true;
    return false;
}

struct gpu_reading nvml_read(struct nvml *nvml, void *device, const struct job_cgroup *cgroup)
{
    struct gpu_reading reading = {NAN, NAN, NAN, is_shared(nvml, device, cgroup)};
    struct utilization percent;
    if (nvml->nvmlDeviceGetUtilizationRates(device, &percent) == SUCCESS && percent.gpu <= 100)
        reading.utilization = percent.gpu / 100.0;
    struct memory memory = {.version = MEMORY_VERSION};
    if (nvml->nvmlDeviceGetMemoryInfo_v2(device, &memory) == SUCCESS) {
        reading.used_bytes = (double)memory.used;
        reading.total_bytes = (double)memory.total;
    }
    return reading;
}
