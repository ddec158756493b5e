#include "plugin/jobcomp/supervisor.h"

#include "plugin/jobcomp/notice.h"
#include "plugin/jobcomp/queue.h"
#include "plugin/jobcomp/relay.h"
#include "plugin/spawn.h"

#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <slurm/spank.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Waking this thread would cost the hook a system call, so the thread looks by itself. */
#define TICK_MS 50
#define SECOND_MS INT64_C(1000)
#define FIRST_RETRY_MS 100
#define LONGEST_RETRY_MS (5 * SECOND_MS)
#define REAP_AT_STOP_MS 250

struct recorder {
    pid_t pid;  /* 0 once reaped */
    int socket; /* -1 once killed */
    bool killed_on_purpose;
    int64_t started_ms, heard_ms, next_start_ms, retry_ms;
};

static pthread_t thread;
static bool running;
static atomic_bool stopping, restarting;
static char conf_path[PATH_MAX];
static time_t loaded_at;

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND_MS + now.tv_nsec / 1000000;
}

/* Backs off only from a recorder that keeps failing at once. */
static void schedule_retry(struct recorder *recorder)
{
    int64_t now = now_ms();
    if (now - recorder->started_ms > SECOND_MS || recorder->retry_ms == 0)
        recorder->retry_ms = FIRST_RETRY_MS;
    else if ((recorder->retry_ms *= 2) > LONGEST_RETRY_MS)
        recorder->retry_ms = LONGEST_RETRY_MS;
    recorder->next_start_ms = now + recorder->retry_ms;
}

static void start(struct recorder *recorder)
{
    recorder->started_ms = recorder->heard_ms = now_ms();
    restarting = false;
    pid_t pid;
    /* A new store records the jobs that ended since the plugin was loaded. */
    char since[48], conf[PATH_MAX + 16];
    snprintf(since, sizeof since, "--plugin-loaded=%lld", (long long)loaded_at);
    snprintf(conf, sizeof conf, "SLURM_CONF=%s", conf_path);
    int failure = spawn_connected((const char *[]){RECORDER_PATH, since, NULL}, conf, 0, &pid,
                                  &recorder->socket);
    if (failure) {
        relay_error("cannot start %s: %s; jobs will be recorded once it starts", RECORDER_PATH,
                    strerror(failure));
        schedule_retry(recorder);
        return;
    }
    recorder->pid = pid;
    queue_rewind();
}

/* The recorder keeps nothing that its next start cannot find again, so SIGKILL is its stop. */
static void kill_recorder(struct recorder *recorder, bool on_purpose)
{
    if (recorder->socket < 0)
        return;
    kill(recorder->pid, SIGKILL);
    relay_read(recorder->socket);
    relay_flush();
    close(recorder->socket);
    recorder->socket = -1;
    recorder->killed_on_purpose = on_purpose;
}

/* Never waits: a process stuck on a hung disk outlives SIGKILL. */
static void reap(struct recorder *recorder)
{
    int status = 0;
    if (waitpid(recorder->pid, &status, WNOHANG) == 0)
        return;
    recorder->pid = 0;
    if (recorder->killed_on_purpose)
        return;
    if (WIFSIGNALED(status))
        relay_error("the recorder was ended by signal %d; restarting it", WTERMSIG(status));
    else
        relay_error("the recorder exited with status %d; restarting it", WEXITSTATUS(status));
    schedule_retry(recorder);
}

static void attend(struct recorder *recorder)
{
    enum relay_result result = relay_read(recorder->socket);
    if (result == RELAY_HEARD)
        recorder->heard_ms = now_ms();
    if (restarting) {
        kill_recorder(recorder, true);
    } else if (result == RELAY_CLOSED || !queue_send(recorder->socket)) {
        kill_recorder(recorder, false);
    } else if (now_ms() - recorder->heard_ms > RECORDER_SILENCE_LIMIT_SECONDS * SECOND_MS) {
        relay_error("the recorder has stopped responding; restarting it");
        kill_recorder(recorder, true);
    }
}

static void *supervise(__attribute__((unused)) void *unused)
{
    struct recorder recorder = {.socket = -1};
    while (!stopping) {
        if (recorder.socket >= 0)
            attend(&recorder);
        else if (recorder.pid)
            reap(&recorder);
        if (!recorder.pid && now_ms() >= recorder.next_start_ms)
            start(&recorder);
        if (queue_take_dropped())
            relay_error("the recorder is far behind; it will find the jobs it missed in slurmdbd");
        poll(&(struct pollfd){.fd = recorder.socket, .events = POLLIN}, 1, TICK_MS);
    }
    kill_recorder(&recorder, true);
    for (int64_t end = now_ms() + REAP_AT_STOP_MS; recorder.pid && now_ms() < end; poll(NULL, 0, 2))
        reap(&recorder);
    return NULL;
}

void supervisor_start(const char *slurm_conf_path)
{
    if (running) {
        restarting = true;
        return;
    }
    snprintf(conf_path, sizeof conf_path, "%s", slurm_conf_path);
    loaded_at = time(NULL);
    stopping = false;
    queue_reset();

    /* Signals are for slurmctld's own threads; a new thread inherits this mask. */
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int failure = pthread_create(&thread, NULL, supervise, NULL);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    running = !failure;
    if (failure)
        slurm_error("jobcomp/jobeff: cannot start a thread: %s; nothing is recorded until the next "
                    "scontrol reconfigure",
                    strerror(failure));
}

void supervisor_stop(void)
{
    if (!running)
        return;
    stopping = true;
    pthread_join(thread, NULL);
    running = false;
}
