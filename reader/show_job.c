#include "reader/show_job.h"

#include "reader/advice/wording.h"
#include "reader/human.h"
#include "reader/show_array.h"
#include "reader/show_run.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void show_runs_of_one_id(const struct record *runs, size_t count,
                                const struct settings *settings)
{
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            putchar('\n');
        if (count > 1)
            print_line("Run %zu of %zu%s%s", i + 1, count,
                       known(runs[i].submit_time) ? ", submitted " : "",
                       known(runs[i].submit_time) ? human_time(runs[i].submit_time).text : "");
        show_run(&runs[i], settings);
    }
}

struct total {
    double used, held;
    size_t measured;
};

static void add(struct total *total, double efficiency, double held)
{
    if (isnan(efficiency))
        return;
    total->used += efficiency * held;
    total->held += held;
    total->measured++;
}

static struct words coverage(const struct total *total, size_t parts)
{
    return total->measured < parts
               ? words(" (%zu of %zu parts were measured)", total->measured, parts)
               : (struct words){""};
}

static void show_heterogeneous_total(const struct record *runs, size_t count)
{
    struct total cpu = {0}, memory = {0};
    size_t parts = 0;
    for (const struct record *run = runs; run < runs + count; run++) {
        if (!is_last_run(run, runs + count))
            continue;
        parts++;
        add(&cpu, run->cpu_efficiency, (double)run->elapsed_seconds * (double)run->cpus);
        add(&memory, run->memory_efficiency, (double)run->memory_bytes);
    }
    if (parts < 2)
        return;
    putchar('\n');
    print_line("Total of heterogeneous job %" PRId64 ": %zu parts%s", runs->het_job_id, parts,
               parts < count ? ", last runs only" : "");
    if (cpu.measured) {
        print_line("CPU Utilized: %s", human_duration(cpu.used).text);
        print_line("CPU Efficiency: %.2f%% of %s CPU-walltime%s", 100 * cpu.used / cpu.held,
                   human_duration(cpu.held).text, coverage(&cpu, parts).text);
    }
    if (memory.measured)
        print_line("Memory Efficiency: %.2f%% of %s%s", 100 * memory.used / memory.held,
                   human_bytes(memory.held).text, coverage(&memory, parts).text);
}

static void show_findings(const struct record *runs, size_t count, const struct adviser *adviser)
{
    g_autoptr(GArray) history = history_create();
    for (size_t i = 0; i < count; i++)
        if (has_ended(&runs[i]))
            history_add(history, &runs[i], adviser);
    struct advice *advice = advise(history, adviser);
    if (advice) {
        putchar('\n');
        advice_print(advice, "");
    }
    advice_destroy(advice);
}

static void show_job(const struct record *runs, size_t count, const struct job_id *asked,
                     const struct adviser *adviser)
{
    if (!asked->separator && runs->array_job_id == asked->base) {
        show_array(runs, count);
        show_findings(runs, count, adviser);
        return;
    }
    for (const struct record *first = runs, *last = runs; last < runs + count; last++) {
        if (!is_last_run(last, runs + count))
            continue;
        if (first > runs)
            putchar('\n');
        show_runs_of_one_id(first, (size_t)(last + 1 - first), &adviser->settings);
        show_findings(first, (size_t)(last + 1 - first), adviser);
        first = last + 1;
    }
    if (known(runs->het_job_id))
        show_heterogeneous_total(runs, count);
}

/* Clusters, and job ids that have wrapped around, give one number to several jobs. */
static bool same_job(const struct record *a, const struct record *b)
{
    return strcmp(a->cluster, b->cluster) == 0 && g_strcmp0(a->user, b->user) == 0 &&
           a->array_job_id == b->array_job_id && a->het_job_id == b->het_job_id;
}

void show_jobs(const struct record *runs, size_t count, const struct job_id *asked,
               const struct adviser *adviser)
{
    for (size_t first = 0, end = 1; first < count; end++) {
        if (end < count && same_job(&runs[first], &runs[end]))
            continue;
        if (first > 0)
            putchar('\n');
        show_job(runs + first, end - first, asked, adviser);
        first = end;
    }
}
