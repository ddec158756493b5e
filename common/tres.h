/* The trackable resources that jobeff reads, gathered by name from any source's list. */
#pragma once

#include "common/run.h"

/* Memory is in bytes; in a usage list, cpu is in milliseconds. */
struct tres {
    int64_t cpu, memory, energy, nodes;
    int64_t gpus, typed_gpus, gpu_memory, gpu_percent;
    char gpu_type[256];
};

void tres_clear(struct tres *tres);

/* Takes one entry, named as sacct prints it: "mem", "gres/gpu:a100". Others are ignored. */
void tres_add(struct tres *tres, const char *name, int64_t count);

void run_set_request(struct run *run, const struct tres *request);
void run_set_allocation(struct run *run, const struct tres *allocation);
void step_set_usage(struct step *step, const struct tres *total, const struct tres *largest);
