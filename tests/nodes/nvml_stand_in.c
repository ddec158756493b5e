/*
 * Stands in for NVIDIA's libnvidia-ml.so.1, with the calls that the plugin uses.
 *
 * Every call reads its answer from files in DIRECTORY/$JOBEFF_LAB_NODE:
 *   init_error       what nvmlInit_v2 returns
 *   hang             the name of a call that never returns
 *   N/               one directory for each device, from 0
 *   N/handle_error   what the call for its handle returns
 *   N/utilization    percent; without it, the call is not supported
 *   N/used_mib       likewise
 *   N/total_mib
 *   N/mig            the MIG mode; without it, the device knows nothing of MIG
 *   N/pids           its compute processes
 * A call that starts to hang creates the file "hung", and the first for utilisation "N/asked".
 */
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DIRECTORY "/var/tmp/nvml"

enum {
    SUCCESS = 0,
    ERROR_UNINITIALIZED = 1,
    ERROR_INVALID_ARGUMENT = 2,
    ERROR_NOT_SUPPORTED = 3,
    ERROR_INSUFFICIENT_SIZE = 7,
    ERROR_ARGUMENT_VERSION_MISMATCH = 25,
};

enum {
    MOST_DEVICES = 16,
    TEXT_SIZE = 16384,
    BYTES_PER_MIB = 1024 * 1024,
    MEMORY_VERSION = 2,
    VERSION_SHIFT = 24,
};

struct device {
    char unused;
};

struct utilization {
    unsigned int gpu;
    unsigned int memory;
};

struct memory {
    unsigned int version;
    unsigned long long total;
    unsigned long long reserved;
    unsigned long long free;
    unsigned long long used;
};

struct process {
    unsigned int pid;
    unsigned long long used_memory;
    unsigned int gpu_instance;
    unsigned int compute_instance;
};

int nvmlInit_v2(void);
int nvmlShutdown(void);
int nvmlDeviceGetCount_v2(unsigned int *count);
int nvmlDeviceGetHandleByIndex_v2(unsigned int index, struct device **device);
int nvmlDeviceGetMigMode(struct device *device, unsigned int *current, unsigned int *pending);
int nvmlDeviceGetUtilizationRates(struct device *device, struct utilization *rates);
int nvmlDeviceGetMemoryInfo_v2(struct device *device, struct memory *memory);
int nvmlDeviceGetComputeRunningProcesses_v3(struct device *device, unsigned int *count,
                                            struct process *processes);

static struct device devices[MOST_DEVICES];
static atomic_int users;

/* A null device means the node itself. */
static int open_file(const struct device *device, const char *name, int flags)
{
    const char *node = getenv("JOBEFF_LAB_NODE");
    char path[PATH_MAX];

    if (!node) {
        return -1;
    }
    if (device) {
        snprintf(path, sizeof path, DIRECTORY "/%s/%td/%s", node, device - devices, name);
    } else {
        snprintf(path, sizeof path, DIRECTORY "/%s/%s", node, name);
    }
    return open(path, flags | O_CLOEXEC, 0644);
}

static int touch(const struct device *device, const char *name, int flags)
{
    const int file = open_file(device, name, flags);

    return file >= 0 && close(file) == 0;
}

static int read_text(const struct device *device, const char *name, char text[TEXT_SIZE])
{
    const int file = open_file(device, name, O_RDONLY);
    ssize_t length = 0;

    if (file >= 0) {
        length = read(file, text, TEXT_SIZE - 1);
        close(file);
    }
    text[length > 0 ? length : 0] = '\0';
    return file >= 0;
}

static int read_number(const struct device *device, const char *name, unsigned int *number)
{
    char text[TEXT_SIZE];

    if (!read_text(device, name, text)) {
        return 0;
    }
    *number = (unsigned int)strtoul(text, NULL, 10);
    return 1;
}

/* Every call starts here. Returns whether the library is initialised. */
static int enter(const char *call)
{
    char text[TEXT_SIZE];

    if (read_text(NULL, "hang", text) && strcmp(text, call) == 0) {
        (void)touch(NULL, "hung", O_WRONLY | O_CREAT);
        for (;;) {
            pause();
        }
    }
    return users > 0;
}

static unsigned int count_devices(void)
{
    unsigned int count = 0;

    while (count < MOST_DEVICES && touch(&devices[count], ".", O_RDONLY)) {
        count++;
    }
    return count;
}

int nvmlInit_v2(void)
{
    unsigned int error = SUCCESS;

    (void)enter(__func__);
    if (!read_number(NULL, "init_error", &error)) {
        users++;
    }
    return (int)error;
}

int nvmlShutdown(void)
{
    if (!enter(__func__)) {
        return ERROR_UNINITIALIZED;
    }
    users--;
    return SUCCESS;
}

int nvmlDeviceGetCount_v2(unsigned int *count)
{
    if (!enter(__func__)) {
        return ERROR_UNINITIALIZED;
    }
    *count = count_devices();
    return SUCCESS;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned int index, struct device **device)
{
    unsigned int error = SUCCESS;

    if (!enter(__func__)) {
        return ERROR_UNINITIALIZED;
    }
    if (index >= count_devices()) {
        return ERROR_INVALID_ARGUMENT;
    }
    if (!read_number(&devices[index], "handle_error", &error)) {
        *device = &devices[index];
    }
    return (int)error;
}

int nvmlDeviceGetMigMode(struct device *device, unsigned int *current, unsigned int *pending)
{
    if (!enter(__func__)) {
        return ERROR_UNINITIALIZED;
    }
    if (!current || !pending) {
        return ERROR_INVALID_ARGUMENT;
    }
    if (!read_number(device, "mig", current)) {
        return ERROR_NOT_SUPPORTED;
    }
    *pending = *current;
    return SUCCESS;
}

int nvmlDeviceGetUtilizationRates(struct device *device, struct utilization *rates)
{
    if (!enter(__func__)) {
        return ERROR_UNINITIALIZED;
    }
    (void)touch(device, "asked", O_WRONLY | O_CREAT);
    if (!read_number(device, "utilization", &rates->gpu)) {
        return ERROR_NOT_SUPPORTED;
    }
    /* Unlike any figure that a test expects, to show a reader of the wrong field. */
    rates->memory = 13;
    return SUCCESS;
}

int nvmlDeviceGetMemoryInfo_v2(struct device *device, struct memory *memory)
{
    unsigned int total = 0;
    unsigned int used = 0;

    if (!enter(__func__)) {
        return ERROR_UNINITIALIZED;
    }
    if (memory->version != (sizeof *memory | (unsigned int)MEMORY_VERSION << VERSION_SHIFT)) {
        return ERROR_ARGUMENT_VERSION_MISMATCH;
    }
    if (!read_number(device, "total_mib", &total) || !read_number(device, "used_mib", &used)) {
        return ERROR_NOT_SUPPORTED;
    }
    memory->total = (unsigned long long)total * BYTES_PER_MIB;
    memory->used = (unsigned long long)used * BYTES_PER_MIB;
    memory->reserved = 300ULL * BYTES_PER_MIB;
    memory->free = memory->total - memory->used - memory->reserved;
    return SUCCESS;
}

int nvmlDeviceGetComputeRunningProcesses_v3(struct device *device, unsigned int *count,
                                            struct process *processes)
{
    const unsigned int room = *count;
    char text[TEXT_SIZE];
    char *next = text;

    if (!enter(__func__)) {
        return ERROR_UNINITIALIZED;
    }
    (void)read_text(device, "pids", text);
    *count = 0;
    for (unsigned long pid; (pid = strtoul(next, &next, 10)) != 0; ++*count) {
        if (*count < room) {
            processes[*count] =
                (struct process){(unsigned int)pid, BYTES_PER_MIB, UINT_MAX, UINT_MAX};
        }
    }
    return *count <= room ? SUCCESS : ERROR_INSUFFICIENT_SIZE;
}
