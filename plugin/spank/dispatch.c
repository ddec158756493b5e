#include "plugin/spank/dispatch.h"

#include "common/slurm_compat.h"
#include "plugin/spank/log.h"
#include "plugin/spank/schedule.h"
#include "plugin/spawn.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define ATTEMPT_LIMIT_SECONDS 0.2
#define DETACH_LIMIT_MS 2000
#define REAP_LIMIT_MS 50

/* The resident courier ends when this is closed. */
static int lifeline = -1;

/* Every controller in turn, since the recorder runs on the one that is active. */
static void list_hosts(const struct arguments *arguments, char *hosts, size_t size)
{
    size_t length = (size_t)snprintf(hosts, size, "%s", arguments->host);
    for (uint32_t i = 0; !*arguments->host && i < slurm_conf.control_cnt && length < size; i++)
        if (slurm_conf.control_addr[i])
            length += (size_t)snprintf(hosts + length, size - length, "%s%s", length ? "," : "",
                                       slurm_conf.control_addr[i]);
}

static int start_courier(const struct arguments *arguments, const char *task, pid_t *pid,
                         int *socket)
{
    char hosts[2 * LONGEST_ARGUMENT], user[16];
    list_hosts(arguments, hosts, sizeof hosts);
    snprintf(user, sizeof user, "%u", slurm_conf.slurm_user_id);
    const char *auth_info = slurm_conf.authinfo ? slurm_conf.authinfo : "";
    const char *words[] = {
        COURIER_PATH,  "--spool", arguments->spool, "--hosts", hosts, "--port", arguments->port,
        "--slurm-uid", user,      "--auth-info",    auth_info, task,  NULL};
    /* As SlurmdUser, even while slurmstepd has the user's id. */
    return spawn_connected(words, NULL, POSIX_SPAWN_RESETIDS, pid, socket);
}

static void reap(pid_t pid, int milliseconds)
{
    for (int waited = 0; waitpid(pid, NULL, WNOHANG) == 0 && waited < 10 * milliseconds; waited++)
        usleep(100);
}

/* Another thread's change of user id interrupts the wait. */
static bool answers_in_time(int socket)
{
    struct schedule clock = schedule_begin(1);
    double deadline = clock.start + ATTEMPT_LIMIT_SECONDS;
    bool answered = false;
    while (!answered && schedule_now(&clock) < deadline)
        answered = schedule_wait(&clock, deadline, socket, -1);
    return answered;
}

static void attempt(const struct job *job, const char *name)
{
    pid_t pid;
    int socket, failure = start_courier(&job->arguments, name, &pid, &socket);
    if (failure) {
        say("JobId=%u: cannot run " COURIER_PATH ": %s", job->id, strerror(failure));
        return;
    }
    /* It says nothing unless it fails. */
    char reason[512] = "no answer yet";
    ssize_t length = (ssize_t)strlen(reason);
    if (answers_in_time(socket))
        length = read(socket, reason, sizeof reason);
    if (length != 0) {
        kill(pid, SIGKILL);
        say("JobId=%u: its summary waits in %s: %.*s", job->id, job->arguments.spool,
            length > 0 ? (int)length - (reason[length - 1] == '\n') : 0, reason);
    }
    close(socket);
    reap(pid, REAP_LIMIT_MS);
}

static bool put_in_spool(const struct job *job, const char *name, const char *text, size_t length)
{
    int spool = spool_open(job->arguments.spool);
    if (spool < 0)
        return false;
    bool written = spool_write(spool, name, text, length);
    int cause = errno;
    close(spool);
    errno = cause;
    return written;
}

void dispatch_summary(const struct job *job, const struct summary *summary)
{
    static char text[LONGEST_SUMMARY];
    char name[NAME_MAX];
    snprintf(name, sizeof name, "%u.%s.%.0f" SUFFIX_SUMMARY, job->id, job->node,
             1e3 * summary->life.from);
    size_t length = summary_encode(summary, text);
    for (int tries = 0; !put_in_spool(job, name, text, length);) {
        if (!job_may_try_again(&tries)) {
            say("JobId=%u: its summary is lost: cannot write in %s: %s", job->id,
                job->arguments.spool, spool_failure(errno));
            return;
        }
    }
    attempt(job, name);
}

/* Not a thread: Slurm 22.05 loads plugins before it forks into the background. */
void dispatch_keep_courier(const struct arguments *arguments)
{
    pid_t pid;
    dispatch_dismiss_courier();
    int failure = start_courier(arguments, "--resident", &pid, &lifeline);
    if (failure)
        say("cannot run " COURIER_PATH ": %s; summaries are not sent again", strerror(failure));
    else
        reap(pid, DETACH_LIMIT_MS);
}

void dispatch_dismiss_courier(void)
{
    if (lifeline >= 0)
        close(lifeline);
    lifeline = -1;
}
