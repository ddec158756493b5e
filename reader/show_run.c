#include "reader/show_run.h"

#include "common/formulas.h"
#include "reader/human.h"
#include "reader/show_nodes.h"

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

void show_owner(const struct record *run)
{
    if (run->cluster && *run->cluster)
        print_line("Cluster: %s", run->cluster);
    if (run->user)
        print_line("User/Group: %s/%s", run->user, or_unknown(run->group));
}

static void print_identity(const struct record *run)
{
    print_line("Job ID: %s", run->id);
    show_owner(run);
    if (!has_ended(run))
        print_line("State: %s", run->state);
    else if (run->signal > 0 && run->signal <= LAST_SIGNAL)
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
                                        : "accounting, or the imported file, has no figure for it";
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

static void print_cpu_rates(const struct record *run)
{
    if (isnan(run->cpu_peak_cores))
        return;
    if (run->elapsed_seconds > 0)
        print_line("CPU Mean: %.2f cores", run->cpu_seconds / (double)run->elapsed_seconds);
    print_line("CPU Peak: %.2f cores over %.4g s%s", run->cpu_peak_cores,
               run->cpu_peak_window_seconds,
               isnan(run->cpu_peak_efficiency)
                   ? ""
                   : words(", %.2f%% of the CPUs held", 100 * run->cpu_peak_efficiency).text);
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

static void print_memory_details(const struct record *run)
{
    if (known(run->memory_mean_bytes))
        print_line("Memory Mean: %s", bytes(run->memory_mean_bytes).text);
    if (known(run->swap_peak_bytes))
        print_line("Swap Peak: %s", bytes(run->swap_peak_bytes).text);
    if (known(run->tasks_peak))
        print_line("Tasks Peak: %" PRId64 " (processes and threads)", run->tasks_peak);
}

static void print_time_limit(const struct record *run)
{
    if (isnan(run->time_efficiency))
        print_line("Time Limit Used: unknown (no limit is recorded)");
    else
        print_line("Time Limit Used: %.2f%% of %s", 100 * run->time_efficiency,
                   human_duration((double)run->time_limit_seconds).text);
}

static void append_count(GString *line, int64_t count, const char *noun)
{
    if (count > 0)
        g_string_append_printf(line, "%s%" PRId64 " %s%s", line->len ? ", " : "", count, noun,
                               plural(count));
}

static GString *describe(int64_t nodes, int64_t cpus, int64_t memory)
{
    GString *line = g_string_new(NULL);
    append_count(line, nodes, "node");
    append_count(line, cpus, "CPU");
    if (known(memory))
        g_string_append_printf(line, "%s%s", line->len ? ", " : "", bytes(memory).text);
    return line;
}

void show_resources(const struct record *run, const char *suffix)
{
    g_autoptr(GString) asked =
        describe(run->requested_nodes, run->requested_cpus, run->requested_memory_bytes);
    g_autoptr(GString) held = describe(run->nodes, run->cpus, run->memory_bytes);
    append_count(held, run->gpus, "GPU");
    if (asked->len > 0)
        print_line("Asked%s: %s", suffix, asked->str);
    if (held->len > 0)
        print_line("Held%s: %s%s", suffix, held->str, run->exclusive > 0 ? " (whole nodes)" : "");
}

static const char *why_no_gpu_figure(const struct record *run, bool utilization)
{
    if (run->notes & (NOTE_RESIZED | NOTE_INCOMPLETE))
        return why_no_usage(run);
    if (utilization && gpu_type_is_mig(run->gpu_type))
        return "MIG slices report no utilisation";
    if (is_from_nodes(run))
        return "the nodes could not measure them all";
    if (run->notes & NOTE_SHORT)
        return "it ended before Slurm could be sure to sample it";
    return "Slurm did not measure these GPUs, or the imported file lacked the figure";
}

static void print_gpus(const struct record *run)
{
    print_line("GPUs: %" PRId64 "%s%s", run->gpus, run->gpu_type ? " x " : "",
               run->gpu_type ? run->gpu_type : "");
    if (!isnan(run->gpu_utilization_mean))
        print_line("GPU Utilization: %.2f%% mean, %.2f%% peak", 100 * run->gpu_utilization_mean,
                   100 * run->gpu_utilization_peak);
    else if (isnan(run->gpu_utilization_peak))
        print_line("GPU Peak Utilization: unknown (%s)", why_no_gpu_figure(run, true));
    else
        print_line("GPU Peak Utilization: %.2f%% (%s)", 100 * run->gpu_utilization_peak,
                   run->gpu_utilization_peak > 0
                       ? "the busiest moment; the mean may be far lower"
                       : "idle, or a kind of GPU that Slurm cannot measure");
    if (known(run->gpu_memory_peak_bytes))
        print_line("GPU Peak Memory: %s%s", bytes(run->gpu_memory_peak_bytes).text,
                   known(run->gpu_memory_bytes)
                       ? words(" of %s", bytes(run->gpu_memory_bytes).text).text
                       : "");
    else
        print_line("GPU Peak Memory: unknown (%s)", why_no_gpu_figure(run, false));
}

static void print_notes(const struct record *run)
{
    int64_t unexplained = run->notes & ~(NOTE_GPU_UNMEASURED | NOTE_CONCURRENT_STEPS);
    for (int bit = 0; bit < NOTE_COUNT; bit++)
        if (unexplained >> bit & 1)
            print_line("Note: %s", record_notes[bit].meaning);
}

void show_run(const struct record *run, const struct settings *settings)
{
    print_identity(run);
    if (!has_ended(run)) {
        print_line("It has not ended, and Slurm accounts for usage only when a step does.%s",
                   has_state(run, "RUNNING") ? " sstat shows it so far." : "");
        return;
    }
    if (!(run->notes & NOTE_NEVER_STARTED)) {
        print_cpu(run);
        print_cpu_rates(run);
        if (known(run->elapsed_seconds))
            print_line("Job Wall-clock time: %s",
                       human_duration((double)run->elapsed_seconds).text);
        print_memory(run);
        print_memory_details(run);
        print_time_limit(run);
    }
    show_resources(run, "");
    if (run->gpus > 0)
        print_gpus(run);
    print_notes(run);
    show_nodes(run, settings->idle_gpu_below);
}
