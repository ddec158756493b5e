#include "common/import/row_to_run.h"

#include <string.h>

static int64_t time_or_unknown(int64_t time)
{
    return positive_or(time, UNKNOWN);
}

bool row_is_finished(const struct row *row)
{
    return (!row->state || state_is_final(row->state)) && row->end != NO_TIME;
}

static bool has_figures(const struct tres *usage)
{
    return known(usage->cpu) || known(usage->memory);
}

bool row_has_usage(const struct row *row)
{
    return known(row->largest_rss) || known(row->average_rss) || has_figures(&row->usage_total) ||
           has_figures(&row->usage_largest) || has_figures(&row->usage_average);
}

static double cpu_seconds(const struct row *row)
{
    double parts = isnan(row->user_cpu) ? NAN : row->user_cpu + fmax(row->system_cpu, 0);
    return fmax(row->total_cpu, parts);
}

static int64_t elapsed(const struct row *row)
{
    if (known(row->elapsed) || row->start <= 0 || row->end < row->start)
        return row->elapsed;
    return MAX(0, row->end - row->start - known_or(row->suspended, 0));
}

static void set_ids(const struct row *row, struct run *run)
{
    struct record *job = &run->job;
    const struct job_id *id = &row_id(row)->job;
    job->job_id = row->raw_id.present ? row->raw_id.job.base : id->separator ? UNKNOWN : id->base;
    if (id->separator == '_') {
        job->array_job_id = id->base;
        job->array_task_id = id->part == RANGE_PART ? UNKNOWN : id->part;
    } else if (id->separator == '+') {
        job->het_job_id = id->base;
    } else {
        job->job_id = id->base;
    }
    run_set_id(run, id->part);
}

static void set_times(const struct row *row, struct run *run)
{
    struct record *job = &run->job;
    job->submit_time = time_or_unknown(row->submit);
    job->start_time = time_or_unknown(row->start);
    job->end_time = time_or_unknown(row->end);
    job->elapsed_seconds = elapsed(row);
    job->time_limit_seconds = positive_or(row->time_limit, UNKNOWN);
    job->wait_seconds = row->waited;
    run->eligible_time = time_or_unknown(row->eligible);
    run->never_started = row->start == NO_TIME;
    if (!known(job->end_time) && known(job->start_time) && known(job->elapsed_seconds) &&
        known(row->suspended) && job->elapsed_seconds < INT32_MAX && row->suspended < INT32_MAX)
        job->end_time = job->start_time + job->elapsed_seconds + row->suspended;
}

static int64_t multiplied_out(const struct memory_request *request, int64_t cpus, int64_t nodes)
{
    int64_t count = !request->kind ? 1 : strcmp(request->kind, "cpu") == 0 ? cpus : nodes, bytes;
    bool valid =
        request->bytes > 0 && count > 0 && !__builtin_mul_overflow(request->bytes, count, &bytes);
    return valid ? bytes : UNKNOWN;
}

static void set_resources(const struct row *row, struct run *run)
{
    struct record *job = &run->job;
    job->requested_cpus = positive_or(row->requested_cpus, UNKNOWN);
    job->requested_nodes = positive_or(row->requested_nodes, UNKNOWN);
    job->cpus = row->cpus;
    job->nodes = positive_or(row->nodes, UNKNOWN);
    job->energy_joules = positive_or(known_or(row->exact_energy, row->energy), UNKNOWN);
    run_set_node_list(run, row->node_list);
    if (!known(job->nodes) && job->node_list && !strpbrk(job->node_list, "[,"))
        job->nodes = 1;
    run_set_request(run, &row->request);
    run_set_allocation(run, &row->allocation);

    const struct memory_request *memory = &row->requested_memory;
    job->memory_request_kind = memory->kind;
    if (!known(job->requested_memory_bytes))
        job->requested_memory_bytes =
            multiplied_out(memory, known_or(job->requested_cpus, job->cpus),
                           known_or(job->requested_nodes, job->nodes));
    if (!known(job->memory_bytes) && memory->kind)
        job->memory_bytes = multiplied_out(memory, job->cpus, job->nodes);
}

void row_to_job(const struct row *row, struct run *run)
{
    struct record *job = &run->job;
    set_ids(row, run);
    job->cluster = run_keep_text(run, row->cluster);
    job->name = run_keep_text(run, row->name);
    job->user = run_keep_text(run, row->user);
    job->uid = row->uid;
    job->group = run_keep_text(run, row->group);
    job->account = run_keep_text(run, row->account);
    job->partition = run_keep_text(run, row->partition);
    job->qos = run_keep_text(run, row->qos);
    job->state = row->state;
    job->exit_code = row->exit_status[0];
    job->signal = row->exit_status[1];
    job->cpu_seconds = cpu_seconds(row);
    set_times(row, run);
    set_resources(row, run);
}

struct step *row_to_step(const struct row *row, enum step_kind kind, bool usage_expected,
                         struct run *run)
{
    struct step *step = run_add_step(run, kind);
    step->start_time = time_or_unknown(row->start);
    step->end_time = time_or_unknown(row->end);
    if (!known(step->end_time) && known(step->start_time) && known(row->elapsed))
        step->end_time = step->start_time + row->elapsed;
    step->tasks = positive_or(row->tasks, UNKNOWN);
    step->nodes = positive_or(row->allocation.nodes, positive_or(row->nodes, UNKNOWN));
    if (run->job.nodes != 1) /* it only serves to find nodes without steps */
        step->node_list = run_keep_text(run, row->node_list);
    step->memory_largest = row->largest_rss;
    step->memory_average = known_or(row->usage_average.memory, row->average_rss);
    step->cpu_seconds = cpu_seconds(row);
    step_set_usage(step, &row->usage_total, &row->usage_largest);

    /* sacct prints a zero CPU time for a step that reported nothing. */
    bool unmeasured = !row_has_usage(row) && !(step->cpu_seconds > 0);
    if (unmeasured && (usage_expected || !row_is_finished(row))) {
        step->cpu_seconds = NAN;
        step->usage_lost = kind != STEP_EXTERN && (elapsed(row) != 0 || !row_is_finished(row));
    }
    return step;
}
