#include "common/tres.h"

#include <string.h>

/* Slurm writes "not measured" as a count near 2^64. Nothing real comes close to this. */
#define LARGEST_COUNT (INT64_C(1) << 56)

void tres_clear(struct tres *tres)
{
    tres->cpu = tres->memory = tres->energy = tres->nodes = UNKNOWN;
    tres->gpus = tres->typed_gpus = tres->gpu_memory = tres->gpu_percent = UNKNOWN;
    tres->gpu_type[0] = '\0';
}

static void add_typed_gpus(struct tres *tres, const char *type, int64_t count)
{
    if (count == 0)
        return;
    tres->typed_gpus = MIN(known_or(tres->typed_gpus, 0) + count, LARGEST_COUNT);
    if (tres->gpu_type[0])
        g_strlcat(tres->gpu_type, "+", sizeof tres->gpu_type);
    g_strlcat(tres->gpu_type, type, sizeof tres->gpu_type);
}

void tres_add(struct tres *tres, const char *name, int64_t count)
{
    if (count < 0 || count > LARGEST_COUNT)
        return;
    if (strcmp(name, "cpu") == 0)
        tres->cpu = count;
    else if (strcmp(name, "mem") == 0)
        tres->memory = count;
    else if (strcmp(name, "energy") == 0)
        tres->energy = count;
    else if (strcmp(name, "node") == 0)
        tres->nodes = count;
    else if (strcmp(name, "gres/gpu") == 0)
        tres->gpus = count;
    else if (strcmp(name, "gres/gpumem") == 0)
        tres->gpu_memory = count;
    else if (strcmp(name, "gres/gpuutil") == 0)
        tres->gpu_percent = count;
    else if (strncmp(name, "gres/gpu:", strlen("gres/gpu:")) == 0)
        add_typed_gpus(tres, name + strlen("gres/gpu:"), count);
}

void run_set_request(struct run *run, const struct tres *request)
{
    struct record *job = &run->job;
    job->requested_cpus = positive_or(request->cpu, job->requested_cpus);
    job->requested_nodes = positive_or(request->nodes, job->requested_nodes);
    job->requested_memory_bytes = positive_or(request->memory, job->requested_memory_bytes);
}

void run_set_allocation(struct run *run, const struct tres *allocation)
{
    struct record *job = &run->job;
    job->cpus = positive_or(allocation->cpu, job->cpus);
    job->nodes = positive_or(allocation->nodes, job->nodes);
    job->memory_bytes = positive_or(allocation->memory, job->memory_bytes);
    job->energy_joules = positive_or(allocation->energy, job->energy_joules);
    job->gpu_type = run_keep_text(run, allocation->gpu_type);

    /* A typed GPU is listed twice, with and without its type. An allocation omits zero counts. */
    int64_t none = known(allocation->cpu) ? 0 : UNKNOWN;
    job->gpus = known_or(allocation->gpus, known_or(allocation->typed_gpus, none));
}

void step_set_usage(struct step *step, const struct tres *total, const struct tres *largest)
{
    /* A kill can empty any one of Slurm's CPU figures, so the largest is the best. */
    int64_t milliseconds = MAX(total->cpu, largest->cpu);
    if (known(milliseconds))
        step->cpu_seconds = fmax(step->cpu_seconds, (double)milliseconds / 1000);
    step->memory_total = total->memory;
    step->memory_largest = known_or(largest->memory, step->memory_largest);
    step->gpu_memory = total->gpu_memory;
    step->gpu_percent_total = total->gpu_percent;
}
