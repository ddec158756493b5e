#include "common/formulas.h"

#include "common/hostlist.h"
#include "common/overlap.h"

#include <string.h>

/* Slurm overwrites the exit status of a job that ran out of memory with this "signal". */
#define OUT_OF_MEMORY_MARK 125

static const struct step *step_at(const struct run *run, guint index)
{
    return &g_array_index(run->steps, struct step, index);
}

static double ratio(double part, double whole)
{
    return whole > 0 ? rounded(part / whole) : NAN;
}

static bool never_started(const struct run *run)
{
    bool left_no_trace = run->job.elapsed_seconds == 0 && run->steps->len == 0;
    return run->never_started || run->job.cpus == 0 ||
           (left_no_trace && !run->follows_resize && !has_state(&run->job, "COMPLETED"));
}

static void forget_allocation(struct record *record)
{
    record->start_time = record->cpus = record->nodes = record->memory_bytes = UNKNOWN;
    record->gpus = record->threads_per_core = record->exclusive = record->energy_joules = UNKNOWN;
    record->wait_seconds = UNKNOWN;
    record->node_list = record->gpu_type = NULL;
    record->elapsed_seconds = 0;
}

static void complete_allocation(struct record *record)
{
    record->cpus = positive_or(record->cpus, record->requested_cpus);
    record->nodes = positive_or(record->nodes, record->requested_nodes);
    record->memory_bytes = positive_or(record->memory_bytes, record->requested_memory_bytes);
    if (record->threads_per_core <= 0 || !known(record->cpus) ||
        record->cpus % record->threads_per_core != 0)
        record->threads_per_core = UNKNOWN;
}

/* Slurm 22.05 leaves the job's first start time on the later parts. */
static void start_at_resize(struct record *record)
{
    if (!known(record->start_time) || record->start_time >= record->submit_time)
        return;
    if (known(record->elapsed_seconds))
        record->elapsed_seconds =
            MAX(0, record->elapsed_seconds - (record->submit_time - record->start_time));
    record->start_time = record->submit_time;
}

static bool usage_was_lost(const struct run *run)
{
    for (guint i = 0; i < run->steps->len; i++)
        if (step_at(run, i)->usage_lost)
            return true;
    return false;
}

static double cpu_seconds(const struct run *run)
{
    double total = 0;
    bool any_measured = false, work_measured = false;
    for (guint i = 0; i < run->steps->len; i++) {
        const struct step *step = step_at(run, i);
        if (isnan(step->cpu_seconds))
            continue;
        total += step->cpu_seconds;
        any_measured = true;
        work_measured |= step->kind != STEP_EXTERN;
    }
    /* An idle extern step says nothing about the steps whose usage is lost. */
    if (!work_measured && usage_was_lost(run))
        return NAN;
    total = fmax(total, run->job.cpu_seconds);
    return any_measured || total > 0 ? rounded(total) : NAN;
}

static int64_t times_tasks(int64_t bytes, const struct step *step)
{
    int64_t product;
    return __builtin_mul_overflow(bytes, positive_or(step->tasks, 1), &product) ? INT64_MAX
                                                                                : product;
}

static struct amount step_memory(const struct step *step)
{
    if (known(step->memory_total))
        return (struct amount){step->memory_total, false};
    if (known(step->memory_average))
        return (struct amount){times_tasks(step->memory_average, step), false};
    if (known(step->memory_largest))
        return (struct amount){times_tasks(step->memory_largest, step),
                               step->tasks > 1 && step->memory_largest > 0};
    return (struct amount){UNKNOWN, false};
}

static int64_t largest_measured_memory(const struct run *run)
{
    int64_t largest = 0;
    for (guint i = 0; i < run->steps->len; i++) {
        struct amount memory = step_memory(step_at(run, i));
        largest = MAX(largest, memory.estimated ? step_at(run, i)->memory_largest : memory.value);
    }
    return largest;
}

static void measure_memory(struct record *record, const struct run *run, const struct site *site)
{
    struct amount peak = overlap_peak(run->steps, step_memory);
    if (peak.value <= 0) /* no process runs in no memory: it was never sampled */
        return;
    if (known(record->memory_bytes) && peak.value > record->memory_bytes)
        peak.value = MIN(peak.value, MAX(record->memory_bytes, largest_measured_memory(run)));
    record->memory_peak_bytes = peak.value;
    if (peak.estimated)
        record->notes |= NOTE_MEMORY_ESTIMATED;
    if (site->counts_page_cache)
        record->notes |= NOTE_MEMORY_MAY_INCLUDE_CACHE;
}

static struct amount step_gpu_memory(const struct step *step)
{
    return (struct amount){step->gpu_memory, false};
}

static struct amount step_gpu_percent(const struct step *step)
{
    return (struct amount){step->gpu_percent_total, false};
}

bool gpu_type_is_mig(const char *type)
{
    for (const char *at = type; at && (at = strstr(at, "g.")); at++)
        if (at > type && g_ascii_isdigit(at[-1]) && g_ascii_isdigit(at[2]))
            return true;
    return false;
}

static bool is_short(const struct record *record)
{
    return known(record->elapsed_seconds) && record->elapsed_seconds < SHORT_RUN_SECONDS;
}

static void measure_gpus(struct record *record, const struct run *run, const struct site *site)
{
    if (record->gpus <= 0 || (record->gpus > 1 && site->reports_last_gpu_only))
        return;
    int64_t memory = overlap_peak(run->steps, step_gpu_memory).value;
    int64_t percent = overlap_peak(run->steps, step_gpu_percent).value;
    if (memory != 0 || !is_short(record))
        record->gpu_memory_peak_bytes = memory;
    if ((percent != 0 || !is_short(record)) && !gpu_type_is_mig(record->gpu_type))
        record->gpu_utilization_peak =
            at_most(ratio(as_real(percent), 100 * as_real(record->gpus)), 1);
}

static int64_t most_tasks(const struct run *run)
{
    int64_t most = UNKNOWN;
    for (guint i = 0; i < run->steps->len; i++)
        if (step_at(run, i)->kind != STEP_EXTERN)
            most = MAX(most, step_at(run, i)->tasks);
    return most;
}

/* The extern step is on every node whether or not anything runs there. */
static bool some_node_ran_no_step(const struct run *run, int64_t nodes)
{
    if (nodes <= 1 || run->steps->len == 0)
        return false;
    int64_t unnamed = 0;
    g_autoptr(GPtrArray) lists = g_ptr_array_new();
    for (guint i = 0; i < run->steps->len && unnamed < nodes; i++) {
        const struct step *step = step_at(run, i);
        int64_t count = step->kind == STEP_SCRIPT ? 1 : step->nodes;
        if (step->kind == STEP_EXTERN)
            continue;
        if (count >= nodes || (!step->node_list && !known(count)))
            return false;
        if (step->node_list)
            g_ptr_array_add(lists, (char *)step->node_list);
        else
            unnamed += count;
    }
    return unnamed + hostlist_count_distinct(lists) < nodes;
}

static bool was_killed(const struct record *record)
{
    bool ended_by_itself =
        !record->state || has_state(record, "COMPLETED") || has_state(record, "FAILED");
    return !ended_by_itself || record->signal > 0;
}

double record_cores(const struct record *record)
{
    return as_real(record->cpus) / (double)positive_or(record->threads_per_core, 1);
}

static void measure_cpu(struct record *record, const struct run *run, const struct site *site)
{
    record->cpu_seconds = cpu_seconds(run);
    if (isnan(record->cpu_seconds))
        return;
    if (was_killed(record) && site->gatherer != GATHERER_CGROUP)
        record->notes |= NOTE_CPU_MAY_BE_LOW;
    if (some_node_ran_no_step(run, record->nodes))
        record->notes |= NOTE_NODES_UNMEASURED;
}

static void measure(struct record *record, const struct run *run, const struct site *site)
{
    record->ranks = most_tasks(run);
    measure_cpu(record, run, site);
    measure_memory(record, run, site);
    measure_gpus(record, run, site);
    if (usage_was_lost(run))
        record->notes |= NOTE_INCOMPLETE;
    if (isnan(record->cpu_seconds) && !known(record->memory_peak_bytes))
        return;
    record->usage_source = "accounting";
    if (is_short(record))
        record->notes |= NOTE_SHORT;
}

void record_derive(struct record *record)
{
    record->notes &= ~(NOTE_GPU_UNMEASURED | NOTE_CPU_OVER_ALLOCATION);
    /* Elapsed time is cut to whole seconds, hence the extra one. */
    if (record->cpu_seconds > 1.05 * (as_real(record->elapsed_seconds) + 1) * as_real(record->cpus))
        record->notes |= NOTE_CPU_OVER_ALLOCATION;
    if (record->gpus > 0 && isnan(record->gpu_utilization_peak))
        record->notes |= NOTE_GPU_UNMEASURED;
    double elapsed = as_real(record->elapsed_seconds);
    double core_seconds = elapsed * record_cores(record);
    record->cpu_efficiency = ratio(record->cpu_seconds, elapsed * as_real(record->cpus));
    record->core_efficiency = at_most(ratio(record->cpu_seconds, core_seconds), 1);
    if (!isnan(record->core_efficiency))
        record->idle_core_seconds = rounded(fmax(0, core_seconds - record->cpu_seconds));
    record->cpu_peak_efficiency = ratio(record->cpu_peak_cores, as_real(record->cpus));
    record->memory_efficiency =
        ratio(as_real(record->memory_peak_bytes), as_real(record->memory_bytes));
    record->time_efficiency = ratio(elapsed, as_real(record->time_limit_seconds));
}

struct record record_from_run(const struct run *run, const struct site *site)
{
    struct record record = run->job;
    record.cpu_seconds = NAN;
    if (record.signal == OUT_OF_MEMORY_MARK)
        record.exit_code = record.signal = UNKNOWN;
    if (never_started(run)) {
        forget_allocation(&record);
        record.notes |= NOTE_NEVER_STARTED;
        return record;
    }
    complete_allocation(&record);
    if (site->hides_gpus && record.gpus == 0)
        record.gpus = UNKNOWN;
    if (run->follows_resize)
        record.wait_seconds = UNKNOWN;
    else if (known(record.start_time) && known(run->eligible_time))
        record.wait_seconds = MAX(0, record.start_time - run->eligible_time);
    if (run->follows_resize || has_state(&record, "RESIZING")) {
        start_at_resize(&record);
        record.notes |= NOTE_RESIZED;
    } else {
        measure(&record, run, site);
    }
    record_derive(&record);
    return record;
}

/* A figure that is taken over brings its notes. */
static int64_t notes_of_missing_figures(const struct record *record)
{
    int64_t notes = 0;
    if (isnan(record->cpu_seconds))
        notes |= NOTE_SHORT | NOTE_CPU_MAY_BE_LOW | NOTE_NODES_UNMEASURED;
    if (!known(record->memory_peak_bytes))
        notes |= NOTE_SHORT | NOTE_MEMORY_ESTIMATED | NOTE_MEMORY_MAY_INCLUDE_CACHE;
    return notes;
}

struct record record_amend(const struct record *poorer, const struct record *better,
                           bool with_usage)
{
    struct record record = *better;
    bool started = !(record.notes & NOTE_NEVER_STARTED);
    with_usage &= started && !(record.notes & NOTE_RESIZED);
    if (with_usage)
        record.notes |= poorer->notes & notes_of_missing_figures(&record);
    /* The fields ahead of cpu_seconds describe the job; the rest depend on how it was measured. */
    for (int i = 0; i < (with_usage ? FIELD_COUNT : FIELD_cpu_seconds); i++)
        if (!field_is_known(&record, &record_fields[i]))
            record_copy_field(&record, poorer, &record_fields[i]);
    if (!*record.cluster)
        record.cluster = poorer->cluster;
    if (!strpbrk(record.id, "_+")) /* it may be a raw id */
        record.id = poorer->id;
    if (started)
        record_derive(&record);
    else
        forget_allocation(&record);
    return record;
}
