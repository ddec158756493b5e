#include "common/run.h"

#include <inttypes.h>
#include <stdio.h>

struct run *run_create(void)
{
    struct run *run = g_new0(struct run, 1);
    run->steps = g_array_new(false, false, sizeof(struct step));
    run->texts = g_string_chunk_new(512);
    run_clear(run);
    return run;
}

void run_destroy(struct run *run)
{
    if (!run)
        return;
    g_array_unref(run->steps);
    g_string_chunk_free(run->texts);
    g_free(run);
}

void run_clear(struct run *run)
{
    *run = (struct run){.eligible_time = UNKNOWN, .steps = run->steps, .texts = run->texts};
    record_clear(&run->job);
    g_array_set_size(run->steps, 0);
    g_string_chunk_clear(run->texts);
}

struct step *run_add_step(struct run *run, enum step_kind kind)
{
    struct step step = {
        .kind = kind,
        .start_time = UNKNOWN,
        .end_time = UNKNOWN,
        .tasks = UNKNOWN,
        .nodes = UNKNOWN,
        .cpu_seconds = NAN,
        .memory_total = UNKNOWN,
        .memory_average = UNKNOWN,
        .memory_largest = UNKNOWN,
        .gpu_memory = UNKNOWN,
        .gpu_percent_total = UNKNOWN,
    };
    g_array_append_val(run->steps, step);
    return &g_array_index(run->steps, struct step, run->steps->len - 1);
}

const char *run_keep_text(struct run *run, const char *text)
{
    if (!text || !*text)
        return NULL;
    if (g_utf8_validate(text, -1, NULL))
        return g_string_chunk_insert(run->texts, text);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_string_chunk_insert(run->texts, valid);
}

void run_set_id(struct run *run, int64_t het_offset)
{
    const struct record *job = &run->job;
    char id[48];
    if (known(job->array_job_id) && known(job->array_task_id))
        snprintf(id, sizeof id, "%" PRId64 "_%" PRId64, job->array_job_id, job->array_task_id);
    else if (known(job->array_job_id))
        snprintf(id, sizeof id, "%" PRId64 "_*", job->array_job_id);
    else if (known(job->het_job_id) && known(het_offset))
        snprintf(id, sizeof id, "%" PRId64 "+%" PRId64, job->het_job_id, het_offset);
    else
        snprintf(id, sizeof id, "%" PRId64, job->job_id);
    run->job.id = run_keep_text(run, id);
}

void run_set_node_list(struct run *run, const char *node_list)
{
    static const char *const none[] = {"None assigned", "(null)", "(unknown)", "None", NULL};
    if (node_list && !g_strv_contains(none, node_list))
        run->job.node_list = run_keep_text(run, node_list);
}
