#include "common/import/json_job.h"

#include "common/import/values.h"

#include <string.h>

/* Slurm's 32-bit "not set" and "infinite" start here. */
#define NOT_SET 0xfffffffeLL

static json_object *at(json_object *object, const char *path)
{
    for (const char *end; object && *path; path = *end ? end + 1 : end) {
        char key[32];
        end = strchrnul(path, '.');
        g_strlcpy(key, path, MIN(sizeof key, (size_t)(end - path) + 1));
        object = json_object_is_type(object, json_type_object) ? json_object_object_get(object, key)
                                                               : NULL;
    }
    return object;
}

static size_t length_of(json_object *list)
{
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

const char *json_text(json_object *object, const char *path)
{
    json_object *value = at(object, path);
    if (length_of(value) > 0)
        value = json_object_array_get_idx(value, 0);
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

/* From 23.02 a number may be an object that says whether it is set. */
static int64_t signed_number(json_object *object, const char *path)
{
    json_object *value = at(object, path);
    if (json_object_is_type(value, json_type_object))
        value = json_object_get_boolean(at(value, "set")) &&
                        !json_object_get_boolean(at(value, "infinite"))
                    ? at(value, "number")
                    : NULL;
    return json_object_is_type(value, json_type_int) ? json_object_get_int64(value) : UNKNOWN;
}

static int64_t number(json_object *object, const char *path)
{
    int64_t value = signed_number(object, path);
    return value >= 0 && value < NOT_SET ? value : UNKNOWN;
}

static int64_t nonzero(json_object *object, const char *path)
{
    return positive_or(number(object, path), UNKNOWN);
}

static double seconds(json_object *object, const char *path)
{
    json_object *time = at(object, path);
    return (double)known_or(number(time, "seconds"), 0) +
           (double)known_or(number(time, "microseconds"), 0) / 1e6;
}

static void read_resources(json_object *list, int64_t memory_unit, struct tres *tres)
{
    tres_clear(tres);
    for (size_t i = 0; i < length_of(list); i++) {
        json_object *entry = json_object_array_get_idx(list, i);
        const char *type = json_text(entry, "type"), *kind = json_text(entry, "name");
        g_autofree char *name = g_strjoin("/", type, kind && *kind ? kind : NULL, NULL);
        int64_t count;
        if (!__builtin_mul_overflow(signed_number(entry, "count"),
                                    strcmp(name, "mem") == 0 ? memory_unit : 1, &count))
            tres_add(tres, name, count);
    }
}

/* The step's id is "batch", "7.batch", or an object with either. */
static enum step_kind kind_of(json_object *step)
{
    const char *id = json_text(step, "step.id");
    if (!id)
        id = json_text(step, "step.id.step_id");
    if (id && g_str_has_suffix(id, "extern"))
        return STEP_EXTERN;
    return id && (g_str_has_suffix(id, "batch") || g_str_has_suffix(id, "interactive"))
               ? STEP_SCRIPT
               : STEP_SRUN;
}

/* What a step used is filed under "requested". */
static void read_step(json_object *object, const struct site *site, struct run *run)
{
    struct step *step = run_add_step(run, kind_of(object));
    step->start_time = nonzero(object, "time.start");
    step->end_time = nonzero(object, "time.end");
    step->tasks = nonzero(object, "tasks.count");
    step->nodes = nonzero(object, "nodes.count");
    step->node_list = run_keep_text(run, json_text(object, "nodes.range"));
    double cpu = fmax(seconds(object, "time.total"),
                      seconds(object, "time.user") + seconds(object, "time.system"));
    if (cpu > 0)
        step->cpu_seconds = cpu;
    struct tres total, largest;
    read_resources(at(object, "tres.requested.total"), 1, &total);
    read_resources(at(object, "tres.requested.max"), 1, &largest);
    step_set_usage(step, &total, &largest);
    step->usage_lost = cpu == 0 && length_of(at(object, "tres.requested.total")) == 0 &&
                       site->gatherer != GATHERER_NONE && step->end_time != step->start_time;
}

/* From 23.11 the state is a list: a base state, which may only be a filler, and then flags. */
static const char *state_of(json_object *job)
{
    json_object *list = at(job, "state.current");
    for (size_t i = 1; i < length_of(list); i++) {
        const char *flag = json_text(json_object_array_get_idx(list, i), "");
        if (flag &&
            g_strv_contains((const char *const[]){"REQUEUED", "RESIZING", "REVOKED", NULL}, flag))
            return read_state(flag);
    }
    const char *state = json_text(job, "state.current");
    return state ? read_state(state) : NULL;
}

static void read_exit_status(json_object *status, struct record *record)
{
    int64_t signal = known_or(nonzero(status, "signal.id"), nonzero(status, "signal.signal_id"));
    if (!known(signal) && !known(number(status, "return_code")))
        return;
    record->signal = known_or(signal, 0);
    record->exit_code = known(signal) ? 0 : number(status, "return_code");
    /* Before the status became a list, every exit code was reported as a success. */
    if (json_object_is_type(at(status, "status"), json_type_string) &&
        strcmp(json_text(status, "status"), "SUCCESS") == 0 && !has_state(record, "COMPLETED"))
        record->exit_code = UNKNOWN;
}

/* Before 23.02 there is one number, whose top bit means per CPU. 22.05 drops that bit. */
static const char *memory_request_kind(json_object *required)
{
    if (known(nonzero(required, "memory_per_cpu")))
        return "cpu";
    if (known(number(required, "memory_per_node")))
        return "node";
    int64_t flagged = signed_number(required, "memory");
    return known(flagged) && flagged < -2 ? "cpu" : NULL;
}

static void read_identity(json_object *job, struct run *run)
{
    struct record *record = &run->job;
    const char *pending_tasks = json_text(job, "array.task");
    record->array_job_id = nonzero(job, "array.job_id");
    if (known(record->array_job_id) && !(pending_tasks && *pending_tasks))
        record->array_task_id = number(job, "array.task_id");
    record->het_job_id = nonzero(job, "het.job_id");
    run_set_id(run, number(job, "het.job_offset"));
    record->cluster = run_keep_text(run, json_text(job, "cluster"));
    record->name = run_keep_text(run, json_text(job, "name"));
    record->user = run_keep_text(run, json_text(job, "user"));
    record->group = run_keep_text(run, json_text(job, "group"));
    record->account = run_keep_text(run, json_text(job, "account"));
    record->partition = run_keep_text(run, json_text(job, "partition"));
    record->qos = run_keep_text(run, json_text(job, "qos"));
}

const char *json_job_to_run(json_object *job, const struct site *site, struct run *run)
{
    struct record *record = &run->job;
    if (!known(record->job_id = nonzero(job, "job_id")))
        return "it has no job_id";
    if (!(record->state = state_of(job)))
        return "it has no state.current that Slurm knows: is this from sacct?";
    read_identity(job, run);
    read_exit_status(at(job, "exit_code"), record);
    record->submit_time = nonzero(job, "time.submission");
    record->start_time = nonzero(job, "time.start");
    record->end_time = nonzero(job, "time.end");
    record->elapsed_seconds = number(job, "time.elapsed");
    record->time_limit_seconds =
        known(nonzero(job, "time.limit")) ? number(job, "time.limit") * 60 : UNKNOWN;
    record->cpu_seconds = seconds(job, "time.total");
    run->eligible_time = nonzero(job, "time.eligible");
    run->never_started = !known(record->start_time);

    record->requested_cpus = nonzero(job, "required.CPUs");
    record->memory_request_kind = memory_request_kind(at(job, "required"));
    record->nodes = nonzero(job, "allocation_nodes");
    run_set_node_list(run, json_text(job, "nodes"));
    struct tres tres;
    read_resources(at(job, "tres.requested"), MIB, &tres);
    run_set_request(run, &tres);
    read_resources(at(job, "tres.allocated"), MIB, &tres);
    run_set_allocation(run, &tres);

    json_object *steps = at(job, "steps");
    for (size_t i = 0; i < length_of(steps); i++)
        read_step(json_object_array_get_idx(steps, i), site, run);
    return NULL;
}
