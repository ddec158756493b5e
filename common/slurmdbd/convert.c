#include "common/slurmdbd/convert.h"

#include <sys/wait.h>

/* Slurm writes "not set" as 0, NO_VAL or INFINITE. */
static int64_t nonzero(int64_t value)
{
    return value > 0 && value < NO_VAL ? value : UNKNOWN;
}

static int64_t index_or_unknown(uint32_t value)
{
    return value < NO_VAL ? (int64_t)value : UNKNOWN;
}

/* A row's state can be a bare flag, whose base state would read as pending. */
static const char *state_name(uint32_t state)
{
    static const char *const names[JOB_END] = {
        [JOB_PENDING] = "PENDING",     [JOB_RUNNING] = "RUNNING",     [JOB_SUSPENDED] = "SUSPENDED",
        [JOB_COMPLETE] = "COMPLETED",  [JOB_CANCELLED] = "CANCELLED", [JOB_FAILED] = "FAILED",
        [JOB_TIMEOUT] = "TIMEOUT",     [JOB_NODE_FAIL] = "NODE_FAIL", [JOB_PREEMPTED] = "PREEMPTED",
        [JOB_BOOT_FAIL] = "BOOT_FAIL", [JOB_DEADLINE] = "DEADLINE",   [JOB_OOM] = "OUT_OF_MEMORY",
    };
    if (state & (JOB_RESIZING | JOB_REQUEUE))
        return state & JOB_RESIZING ? "RESIZING" : "REQUEUED";
    return (state & JOB_STATE_BASE) < JOB_END ? names[state & JOB_STATE_BASE] : NULL;
}

void convert_identity(struct run *run, const slurmdb_job_rec_t *job)
{
    struct record *record = &run->job;
    record->cluster = run_keep_text(run, job->cluster);
    record->job_id = job->jobid;
    record->array_job_id = nonzero(job->array_job_id);
    record->array_task_id = job->array_job_id ? index_or_unknown(job->array_task_id) : UNKNOWN;
    record->het_job_id = nonzero(job->het_job_id);
    run_set_id(run, index_or_unknown(job->het_job_offset));
    record->state = state_name(job->state);
    record->submit_time = nonzero(job->submit);
    record->end_time = state_is_final(record->state) ? nonzero(job->end) : UNKNOWN;
}

static enum step_kind kind_of(const slurmdb_step_rec_t *row)
{
    if (row->step_id.step_id == SLURM_EXTERN_CONT)
        return STEP_EXTERN;
    bool script = row->step_id.step_id == SLURM_BATCH_SCRIPT ||
                  row->step_id.step_id == SLURM_INTERACTIVE_STEP;
    return script ? STEP_SCRIPT : STEP_SRUN;
}

static void convert_step(struct run *run, const slurmdb_job_rec_t *job,
                         const slurmdb_step_rec_t *row, const struct names *names,
                         const struct site *site)
{
    struct step *step = run_add_step(run, kind_of(row));
    step->start_time = nonzero(row->start);
    step->end_time = nonzero(row->end);
    step->tasks = nonzero(row->ntasks);
    step->nodes = nonzero(row->nnodes);
    step->node_list = run_keep_text(run, row->nodes);

    double cpu_seconds = (double)row->tot_cpu_sec + (double)row->tot_cpu_usec / 1e6;
    const char *usage = row->stats.tres_usage_in_tot;
    if (cpu_seconds > 0 || (usage && *usage)) {
        struct tres total, largest;
        names_read_tres(names, usage, 1, &total);
        names_read_tres(names, row->stats.tres_usage_in_max, 1, &largest);
        if (cpu_seconds > 0)
            step->cpu_seconds = cpu_seconds;
        step_set_usage(step, &total, &largest);
    } else if (site->gatherer != GATHERER_NONE) {
        /* slurmdbd shows a step that is still open with its job's end and state. One that closed
         * at once without usage never launched. */
        bool open = row->end == job->end && row->state == job->state;
        step->usage_lost = open || row->end > row->start;
        run->unsettled |= open;
    }
}

static void convert_resources(struct run *run, const slurmdb_job_rec_t *job,
                              const struct names *names)
{
    struct record *record = &run->job;
    record->requested_cpus = nonzero(job->req_cpus);
    record->nodes = nonzero(job->alloc_nodes);
    if (job->req_mem != NO_VAL64 && job->tres_req_str && *job->tres_req_str)
        record->memory_request_kind = job->req_mem & MEM_PER_CPU ? "cpu" : "node";
    struct tres tres;
    names_read_tres(names, job->tres_req_str, MIB, &tres);
    run_set_request(run, &tres);
    names_read_tres(names, job->tres_alloc_str, MIB, &tres);
    run_set_allocation(run, &tres);
    run_set_node_list(run, job->nodes);
}

static void convert_owner(struct run *run, const slurmdb_job_rec_t *job, struct names *names)
{
    struct record *record = &run->job;
    record->uid = index_or_unknown(job->uid);
    if (!record->user)
        record->user = run_keep_text(run, names_user(names, job->uid));
    record->group = run_keep_text(run, names_group(names, job->gid));
    record->name = run_keep_text(run, job->jobname);
    record->qos = run_keep_text(run, names_qos(names, job->qosid));
}

void convert_details(struct run *run, const slurmdb_job_rec_t *job, struct names *names,
                     const struct site *site)
{
    struct record *record = &run->job;
    int status = (int)job->exitcode;
    record->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    record->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    record->start_time = nonzero(job->start);
    record->elapsed_seconds = job->elapsed;
    record->time_limit_seconds =
        known(nonzero(job->timelimit)) ? job->timelimit * INT64_C(60) : UNKNOWN;
    run->task_mask = run_keep_text(run, job->array_task_str);
    run->eligible_time = nonzero(job->eligible);
    run->never_started = !known(record->start_time);
    convert_resources(run, job, names);

    if (job->steps) {
        slurm_iterator *steps = slurm_list_iterator_create(job->steps);
        for (const slurmdb_step_rec_t *row; (row = slurm_list_next(steps));)
            convert_step(run, job, row, names, site);
        slurm_list_iterator_destroy(steps);
    }
    if (run->follows_resize || job->state & JOB_RESIZING) /* its steps are of no use */
        run->unsettled = false;

    /* Until its start message arrives, a row is a placeholder: it has no partition or array ids,
     * and a made-up name and uid. Slurm 22.05 sends those messages every 5 s. */
    record->user = run_keep_text(run, job->user);
    record->account = run_keep_text(run, job->account);
    record->partition = run_keep_text(run, job->partition);
    if (record->partition)
        convert_owner(run, job, names);
    else
        run->unsettled = true;
}
