#include "common/slurmdbd/client.h"

#include "common/conf_file.h"
#include "common/slurmdbd/convert.h"
#include "common/slurmdbd/question.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* From 200 ids (eq_range_index_dive_limit), MariaDB plans by its statistics, and as most jobs share
 * the array id 0, it reads the whole job table. */
#define JOBS_PER_BATCH 199
#define STEPS_PER_BATCH 5000

/* Slurm ends at most about 500 jobs a second. A long span trades that bound for fewer queries. */
#define SHORTEST_BLIND_WINDOW 10
#define BLIND_WINDOWS_PER_SPAN 5000

/* slurmdbd and MariaDB take turns on each job's steps, so one query leaves both half idle. */
#define QUERIES_AT_ONCE 3

struct slurmdbd {
    char *cluster;
    struct site site;
    struct names *names;
    struct nodes *nodes;
    struct run *run;
    size_t batch_size;
};

/* The slurmdbd plugin calls this to log a lost connection. libslurm does not export it, and the
 * dynamic linker would end the process. */
__attribute__((visibility("default"))) char *slurmdbd_msg_type_2_str(G_GNUC_UNUSED int type,
                                                                     G_GNUC_UNUSED int as_enum)
{
    return "request";
}

struct slurmdbd *slurmdbd_create(const char *cluster, GError **error)
{
    /* Without the file, libslurm searches DNS for a controller and then exits. */
    g_autofree char *path = slurm_conf_path();
    if (!g_getenv("SLURM_CONF_SERVER") && access(path, R_OK) != 0) {
        fail_errno(error, "cannot reach slurmdbd without %s", path);
        return NULL;
    }
    slurm_init(NULL);
    if (!setting_mentions(slurm_conf.accounting_storage_type, "slurmdbd")) {
        fail(error, "job usage comes from slurmdbd, which this cluster does not use: set "
                    "AccountingStorageType=accounting_storage/slurmdbd in slurm.conf");
        return NULL;
    }
    struct slurmdbd *slurmdbd = g_new0(struct slurmdbd, 1);
    slurmdbd->cluster = g_strdup(cluster ? cluster : slurm_conf.cluster_name);
    slurmdbd->names = names_create();
    slurmdbd->run = run_create();
    slurmdbd->batch_size = FIRST_BATCH_SIZE;
    if (g_strcmp0(slurmdbd->cluster, slurm_conf.cluster_name) == 0) {
        slurmdbd->site = site_of(slurm_conf.job_acct_gather_type, slurm_conf.job_acct_gather_params,
                                 slurm_conf.gres_plugins, slurm_conf.accounting_storage_tres);
        slurmdbd->nodes = nodes_create();
    }
    return slurmdbd;
}

void slurmdbd_destroy(struct slurmdbd *slurmdbd)
{
    if (!slurmdbd)
        return;
    names_destroy(slurmdbd->names);
    nodes_destroy(slurmdbd->nodes);
    run_destroy(slurmdbd->run);
    g_free(slurmdbd->cluster);
    g_free(slurmdbd);
}

const struct site *slurmdbd_site(const struct slurmdbd *slurmdbd)
{
    return &slurmdbd->site;
}

static slurm_list *take_answer(struct slurmdbd *slurmdbd, struct question *question, GError **error)
{
    errno = question->failure;
    slurm_list *jobs = NULL;
    if (question->jobs && names_cover(slurmdbd->names, question->connection, question->jobs))
        jobs = g_steal_pointer(&question->jobs);
    bool too_much = errno == ESLURM_DB_QUERY_TOO_WIDE || errno == ESLURM_RESULT_TOO_LARGE;
    if (!jobs)
        fail_as(error, too_much ? ERROR_TOO_MUCH : ERROR_FAILED, "cannot query slurmdbd: %s",
                slurm_strerror(errno ? errno : SLURM_ERROR));
    question_clear(question);
    return jobs;
}

static int by_job_then_submit(const void *left, const void *right)
{
    const slurmdb_job_rec_t *a = *(slurmdb_job_rec_t *const *)left,
                            *b = *(slurmdb_job_rec_t *const *)right;
    if (a->jobid != b->jobid)
        return a->jobid < b->jobid ? -1 : 1;
    return (a->submit > b->submit) - (a->submit < b->submit);
}

static bool visit_jobs(struct slurmdbd *slurmdbd, slurm_list *list, bool in_full,
                       run_visitor_f visit, void *context, GError **error)
{
    if (!list)
        return false;
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(slurmdb_destroy_job_rec);
    for (void *job; (job = slurm_list_pop(list));)
        g_ptr_array_add(jobs, job);
    slurm_list_destroy(list);
    g_ptr_array_sort(jobs, by_job_then_submit);

    struct run *run = slurmdbd->run;
    for (guint i = 0; i < jobs->len; i++) {
        const slurmdb_job_rec_t *job = jobs->pdata[i], *previous = i ? jobs->pdata[i - 1] : NULL;
        if (job->state & JOB_REVOKED) /* it ran on another cluster of the federation */
            continue;
        run_clear(run);
        convert_identity(run, job);
        if (in_full || is_array_range(&run->job)) {
            run->follows_earlier_run = previous && previous->jobid == job->jobid;
            run->follows_resize = run->follows_earlier_run && previous->state & JOB_RESIZING;
            convert_details(run, job, slurmdbd->names, &slurmdbd->site);
            if (slurmdbd->nodes && run->job.cpus > 0 && run->job.node_list)
                nodes_describe(slurmdbd->nodes, &run->job);
        }
        if (!visit(run, context, error))
            return false;
    }
    return true;
}

bool slurmdbd_fetch(struct slurmdbd *slurmdbd, const struct job_selector *jobs, size_t count,
                    run_visitor_f visit, void *context, GError **error)
{
    if (count == 0) /* an empty list would select everything */
        return true;
    struct question question = question_about_jobs(slurmdbd->cluster, jobs, count);
    question_ask(&question);
    return visit_jobs(slurmdbd, take_answer(slurmdbd, &question, error), true, visit, context,
                      error);
}

struct batch {
    struct question question;
    size_t jobs;
    GThread *asker;
};

static void adapt_batch_size(struct slurmdbd *slurmdbd, const struct batch *batch)
{
    if (!batch->question.jobs || batch->jobs < slurmdbd->batch_size)
        return;
    size_t steps = 0;
    slurm_iterator *iterator = slurm_list_iterator_create(batch->question.jobs);
    for (const slurmdb_job_rec_t *job; (job = slurm_list_next(iterator));)
        steps += job->steps ? (size_t)slurm_list_count(job->steps) : 0;
    slurm_list_iterator_destroy(iterator);
    slurmdbd->batch_size = slurmdbd_next_batch_size(batch->jobs, steps);
}

bool slurmdbd_fetch_many(struct slurmdbd *slurmdbd, const struct job_selector *jobs, size_t count,
                         run_visitor_f visit, batch_done_f done, void *context, GError **error)
{
    struct batch batches[QUERIES_AT_ONCE];
    bool going = true;
    for (size_t asked = 0, answered = 0; (going && count > 0) || answered < asked;) {
        if (going && count > 0 && asked - answered < QUERIES_AT_ONCE) {
            struct batch *batch = &batches[asked++ % QUERIES_AT_ONCE];
            batch->jobs = MIN(count, slurmdbd->batch_size);
            batch->question = question_about_jobs(slurmdbd->cluster, jobs, batch->jobs);
            batch->asker = g_thread_new("slurmdbd", question_ask, &batch->question);
            jobs += batch->jobs;
            count -= batch->jobs;
            continue;
        }
        struct batch *batch = &batches[answered++ % QUERIES_AT_ONCE];
        g_thread_join(batch->asker);
        adapt_batch_size(slurmdbd, batch);
        going = going &&
                visit_jobs(slurmdbd, take_answer(slurmdbd, &batch->question, error), true, visit,
                           context, error) &&
                done(context, error);
        question_clear(&batch->question);
    }
    return going;
}

bool slurmdbd_list_ended(struct slurmdbd *slurmdbd, int64_t from, int64_t to, run_visitor_f visit,
                         void *context, GError **error)
{
    from = MAX(from, 1);
    if (to <= from)
        return true;
    struct question question = question_about_ends(slurmdbd->cluster, from, to);
    question_ask(&question);
    return visit_jobs(slurmdbd, take_answer(slurmdbd, &question, error), false, visit, context,
                      error);
}

struct job_selector slurmdbd_selector(int64_t job_id, int64_t array_job_id, int64_t array_task_id)
{
    return (struct job_selector){(uint32_t)job_id, job_id == array_job_id ? array_task_id : UNKNOWN,
                                 false};
}

bool slurmdbd_is_caught_up(void)
{
    stats_info_response_msg_t *reply = NULL;
    if (slurm_get_statistics(&reply, &(stats_info_request_msg_t){STAT_COMMAND_GET}) !=
        SLURM_SUCCESS)
        return false;
    bool caught_up = reply->dbd_agent_queue_size == 0;
    slurm_free_stats_response_msg(reply);
    return caught_up;
}

int slurmdbd_longest_step_end(void)
{
    return slurm_conf.kill_wait + slurm_conf.unkillable_timeout;
}

size_t slurmdbd_next_batch_size(size_t jobs, size_t steps)
{
    size_t by_steps = jobs * STEPS_PER_BATCH / MAX(steps, 1);
    return CLAMP(MIN(by_steps, MAX(4 * jobs, FIRST_BATCH_SIZE)), 1, JOBS_PER_BATCH);
}

int64_t slurmdbd_blind_window(int64_t span)
{
    return MAX(SHORTEST_BLIND_WINDOW, span / BLIND_WINDOWS_PER_SPAN);
}
