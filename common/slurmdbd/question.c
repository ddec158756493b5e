#include "common/slurmdbd/question.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#define MOST_DESCRIPTORS 64

/* Slurm 22.05 writes a message's length and body apart, so the body waits 40 ms for a delayed ACK.
 * libslurm hides its socket, so all get this: other sockets do not mind, and files refuse it. */
static void send_without_delay(void)
{
    int saved_errno = errno;
    for (int descriptor = STDERR_FILENO + 1; descriptor < MOST_DESCRIPTORS; descriptor++)
        setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    errno = saved_errno;
}

/* A kept connection would go on seeing its first snapshot of the database, so each query has its
 * own. */
void *question_ask(void *context)
{
    struct question *question = context;
    errno = 0;
    question->connection = slurmdb_connection_get(NULL);
    send_without_delay();
    if (question->connection && !errno)
        question->jobs = slurmdb_jobs_get(question->connection, &question->condition);
    question->failure = errno;
    return NULL;
}

static struct question new_question(char *cluster)
{
    struct question question = {.condition = {.db_flags = SLURMDB_JOB_FLAG_NOTSET,
                                              .flags = JOBCOND_FLAG_DUP | JOBCOND_FLAG_NO_TRUNC,
                                              .cluster_list = slurm_list_create(NULL)}};
    slurm_list_append(question.condition.cluster_list, cluster);
    return question;
}

void question_clear(struct question *question)
{
    if (question->connection)
        slurmdb_connection_close(&question->connection);
    g_clear_pointer(&question->jobs, slurm_list_destroy);
    g_clear_pointer(&question->condition.cluster_list, slurm_list_destroy);
    g_clear_pointer(&question->condition.step_list, slurm_list_destroy);
    g_clear_pointer(&question->condition.state_list, slurm_list_destroy);
}

struct question question_about_jobs(char *cluster, const struct job_selector *jobs, size_t count)
{
    struct question question = new_question(cluster);
    question.condition.step_list = slurm_list_create(g_free);
    bool with_parts = false;
    for (size_t i = 0; i < count; i++) {
        with_parts |= jobs[i].with_parts;
        slurm_selected_step_t *selected = g_new0(slurm_selected_step_t, 1);
        selected->step_id.job_id = jobs[i].id;
        selected->array_task_id = (uint32_t)known_or(jobs[i].task, NO_VAL);
        selected->het_job_offset = selected->step_id.step_id = selected->step_id.step_het_comp =
            NO_VAL;
        slurm_list_append(question.condition.step_list, selected);
    }
    if (!with_parts)
        question.condition.flags |= JOBCOND_FLAG_NO_WHOLE_HETJOB;
    return question;
}

struct question question_about_ends(char *cluster, int64_t from, int64_t to)
{
    /* With states, the window applies to end times, and includes both its edges. */
    struct question question = new_question(cluster);
    question.condition.flags |= JOBCOND_FLAG_NO_STEP;
    question.condition.usage_start = from;
    question.condition.usage_end = to - 1;
    slurm_list *states = question.condition.state_list = slurm_list_create(g_free);
    for (uint32_t state = JOB_COMPLETE; state < JOB_END; state++)
        slurm_list_append(states, g_strdup_printf("%u", state));
    slurm_list_append(states, g_strdup_printf("%u", (unsigned)JOB_REQUEUE));
    slurm_list_append(states, g_strdup_printf("%u", (unsigned)JOB_RESIZING));
    return question;
}
