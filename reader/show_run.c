#include "reader/show_run.h"

#include "common/formulas.h"
#include "reader/human.h"

#include <inttypes.h>
#include <string.h>

/* Above this are Slurm's own codes, such as 53 for a failed launch. */
#define LAST_SIGNAL 31

static const char *or_unknown(const char *text)
{
    return text && *text ? text : "unknown";
}

static struct words bytes(int64_t value)
{
    return human_bytes((double)value);
}

static void print_identity(const struct record *run)
{
    print_line("Job ID: %s", run->id);
    if (run->cluster && *run->cluster)
        print_line("Cluster: %s", run->cluster);
    if (run->user)
        print_line("User/Group: %s/%s", run->user, or_unknown(run->group));
    if (run->signal > 0 && run->signal <= LAST_SIGNAL)
        print_line("State: %s (signal %" PRId64 ", %s)", or_unknown(run->state), run->signal,
                   g_strsignal((int)run->signal));
    else if (known(run->exit_code) && run->signal <= 0 && !(run->notes & NOTE_NEVER_STARTED))
        print_line("State: %s (exit code %" PRId64 ")", or_unknown(run->state), run->exit_code);
    else
        print_line("State: %s", or_unknown(run->state));
}

static const char *why_no_usage(const struct record *run)
{
    if (run->notes & NOTE_RESIZED)
        return "the job was resized";
    return run->notes & NOTE_INCOMPLETE ? "its usage never reached accounting"
                                        : "accounting has no figure for it";
}

static void print_cpu(const struct record *run)
{
    if (known(run->nodes))
        print_line("Nodes: %" PRId64, run->nodes);
    if (run->threads_per_core > 1)
        print_line("Cores: %.0f (%" PRId64 " CPUs, at %" PRId64 " threads a core)",
                   record_cores(run), run->cpus, run->threads_per_core);
    else if (known(run->cpus))
        print_line("Cores: %" PRId64, run->cpus);
    if (isnan(run->cpu_seconds)) {
        print_line("CPU Utilized: unknown (%s)", why_no_usage(run));
        return;
    }
    print_line("CPU Utilized: %s", human_duration(run->cpu_seconds).text);
    if (isnan(run->cpu_efficiency)) {
        print_line("CPU Efficiency: unknown (%s)", run->elapsed_seconds == 0
                                                       ? "it ran for under a second"
                                                       : "its CPUs or its length are not recorded");
        return;
    }
    double elapsed = (double)run->elapsed_seconds;
    print_line("CPU Efficiency: %.2f%% of %s %s-walltime", 100 * run->cpu_efficiency,
               human_duration(elapsed * (double)run->cpus).text,
               run->threads_per_core > 1 ? "CPU" : "core");
    if (run->threads_per_core > 1)
        print_line("Core Efficiency: %.2f%% of %s core-walltime", 100 * run->core_efficiency,
                   human_duration(elapsed * record_cores(run)).text);
}

static void print_memory(const struct record *run)
{
    if (!known(run->memory_peak_bytes)) {
        print_line("Memory Utilized: unknown (%s)", why_no_usage(run));
        return;
    }
    print_line("Memory Utilized: %s%s", bytes(run->memory_peak_bytes).text,
               run->notes & NOTE_MEMORY_ESTIMATED ? " (estimated)" : "");
    if (isnan(run->memory_efficiency))
        print_line("Memory Efficiency: unknown (no memory allocation is recorded)");
    else
        print_line("Memory Efficiency: %.2f%% of %s", 100 * run->memory_efficiency,
                   bytes(run->memory_bytes).text);
}

static void print_time_limit(const struct record *run)
{
    if (isnan(run->time_efficiency))
        print_line("Time Limit Used: unknown (no limit is recorded)");
    else
        print_line("Time Limit Used: %.2f%% of %s", 100 * run->time_efficiency,
                   human_duration((double)run->time_limit_seconds).text);
}

static void print_notes(const struct record *run)
{
    for (int bit = 0; bit < NOTE_COUNT; bit++)
        if (run->notes >> bit & 1)
            print_line("Note: %s", record_notes[bit].meaning);
}

void show_run(const struct record *run)
{
    print_identity(run);
    if (!(run->notes & NOTE_NEVER_STARTED)) {
        print_cpu(run);
        if (known(run->elapsed_seconds))
            print_line("Job Wall-clock time: %s",
                       human_duration((double)run->elapsed_seconds).text);
        print_memory(run);
        print_time_limit(run);
    }
    print_notes(run);
}
