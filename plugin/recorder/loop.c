#include "plugin/recorder/loop.h"

#include "common/slurm_compat.h"
#include "common/store/log.h"
#include "plugin/jobcomp/notice.h"
#include "plugin/recorder/inbox.h"
#include "plugin/recorder/mirror.h"
#include "plugin/recorder/say.h"
#include "plugin/recorder/tenancy.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#define LOCK_RETRY (50 * G_TIME_SPAN_MILLISECOND)

enum { RECORDING, LOGGING, TROUBLE_COUNT };

struct loop {
    bool under_plugin;
    struct tenancy tenancy;
    struct node_feed *nodes;
    struct waiting *waiting;
    struct sweep *sweep;
    const char *postgres;
    struct mirror *mirror; /* from when the store is this recorder's */
    struct trouble troubles[TROUBLE_COUNT];
    struct heartbeat heartbeat;
    int64_t next_beat;
    struct log_memory log_memory;
    bool fetch_failed, has_arrivals;
};

static void beat(struct loop *loop)
{
    loop->heartbeat.time = time(NULL);
    loop->heartbeat.waiting_jobs = (int64_t)waiting_count(loop->waiting);
    trouble_describe(loop->troubles, TROUBLE_COUNT, &loop->heartbeat);
    node_feed_describe(loop->nodes, &loop->heartbeat.nodes);
    if (loop->mirror)
        mirror_describe(loop->mirror, &loop->heartbeat.mirror);
    if (loop->tenancy.lock >= 0)
        heartbeat_write(loop->tenancy.lock, &loop->heartbeat);
    int64_t now = g_get_monotonic_time();
    if (now < loop->next_beat)
        return;
    loop->next_beat = now + HEARTBEAT_SECONDS * G_TIME_SPAN_SECOND;
    if (loop->under_plugin)
        fputc('\n', stderr);
}

/* The watchdogs are for a recorder that gets nowhere. */
static void watch_migration(int64_t runs, void *context)
{
    struct loop *loop = context;
    alarm(SLURM_CALL_LIMIT_SECONDS);
    loop->heartbeat.migrating = runs + 1;
    beat(loop);
    if (runs == 0)
        say_info("bringing the store to a new format; recording goes on afterwards");
}

/* The database does not wait for a log that cannot be written: the lines stay queued. */
static void feed_log(struct loop *loop)
{
    g_autoptr(GError) error = NULL;
    if (g_get_monotonic_time() < loop->troubles[LOGGING].retry_at)
        return;
    if (log_catch_up(loop->tenancy.store, &loop->log_memory, &error)) {
        trouble_end(&loop->troubles[LOGGING]);
    } else {
        store_rollback(loop->tenancy.store);
        trouble_report(&loop->troubles[LOGGING], error);
    }
}

static bool take_summaries(struct loop *loop, GError **error)
{
    g_autoptr(GHashTable) job_ids = g_hash_table_new(NULL, NULL);
    loop->has_arrivals = false;
    bool taken = node_feed_take(loop->nodes, loop->tenancy.store, job_ids, error);
    GHashTableIter each;
    g_hash_table_iter_init(&each, job_ids);
    for (void *id; g_hash_table_iter_next(&each, &id, NULL);)
        waiting_heard_from_node(loop->waiting, GPOINTER_TO_UINT(id));
    return taken;
}

static bool record(struct loop *loop, GError **error)
{
    struct store *store = loop->tenancy.store;
    bool swept = false;
    if (!take_summaries(loop, error))
        return false;
    if (g_get_monotonic_time() >= sweep_due(loop->sweep) &&
        !sweep_step(loop->sweep, store, &swept, error))
        return false;
    if (g_get_monotonic_time() >= waiting_due(loop->waiting)) {
        loop->fetch_failed = !waiting_fetch(loop->waiting, store, error);
        if (loop->fetch_failed)
            return false;
    }
    if (!swept)
        return true;
    /* The end of a sweep proves slurmdbd and the store, but its small commit may fit where
     * records do not. */
    if (!loop->fetch_failed)
        trouble_end(&loop->troubles[RECORDING]);
    return sweep_settled_until(store, &loop->heartbeat.settled_until, error);
}

static void work(struct loop *loop)
{
    g_autoptr(GError) error = NULL;
    /* A database that replaces a damaged one carries on where that one was. */
    loop->tenancy.since = positive_or(loop->heartbeat.settled_until, loop->tenancy.since);
    bool opened = tenancy_open(&loop->tenancy, &error);
    loop->heartbeat.migrating = 0;
    if (opened) {
        if (loop->postgres && !loop->mirror)
            loop->mirror =
                mirror_start(loop->tenancy.directory, loop->postgres, slurm_conf.cluster_name);
        beat(loop);
        if (!record(loop, &error))
            store_rollback(loop->tenancy.store);
        if (!error || error->code != ERROR_STORE_UNUSABLE)
            feed_log(loop);
        if (!error)
            return;
    }
    tenancy_close(&loop->tenancy, error);
    sweep_hurry(loop->sweep);
    if (error)
        trouble_report(&loop->troubles[RECORDING], error);
    else
        loop->troubles[RECORDING].retry_at = g_get_monotonic_time() + LOCK_RETRY;
}

static int64_t work_due(const struct loop *loop)
{
    int64_t due = loop->has_arrivals ? 0 : MIN(sweep_due(loop->sweep), waiting_due(loop->waiting));
    if (loop->troubles[LOGGING].cause)
        due = MIN(due, loop->troubles[LOGGING].retry_at);
    return MAX(due, loop->troubles[RECORDING].retry_at);
}

static void sleep_until_needed(struct loop *loop)
{
    int64_t delay = MIN(work_due(loop), loop->next_beat) - g_get_monotonic_time();
    struct pollfd inputs[] = {
        {.fd = loop->under_plugin ? STDIN_FILENO : -1, .events = POLLIN},
        {.fd = loop->has_arrivals ? -1 : node_feed_descriptor(loop->nodes), .events = POLLIN}};
    poll(inputs, 2, delay > 0 ? (int)(delay / G_TIME_SPAN_MILLISECOND) + 1 : 0);
    loop->has_arrivals |= inputs[1].revents != 0;
}

void loop_run(struct slurmdbd *slurmdbd, const struct settings *settings,
              const struct loop_options *options)
{
    struct loop loop = {
        .under_plugin = options->under_plugin,
        .tenancy = {.directory = options->directory, .since = options->since, .lock = -1},
        .nodes = node_feed_create(options->node_port),
        .postgres = settings->postgres,
        .troubles =
            {
                [RECORDING] = {.consequence = "jobs will be recorded once this is mended",
                               .ending = "recording again"},
                [LOGGING] = {.consequence = "its lines wait in the database",
                             .ending = "writing " STORE_LOG " again"},
            },
    };
    loop.waiting = waiting_create(slurmdbd, loop.nodes);
    loop.sweep = sweep_create(slurmdbd, loop.waiting, settings->sweep_seconds);
    heartbeat_read(options->directory, &loop.heartbeat); /* for its last error */
    loop.heartbeat.pid = getpid();
    loop.heartbeat.mirror = (struct mirror_report){0};
    store_watch_migrations(watch_migration, &loop);

    while (!loop.under_plugin || inbox_read(loop.waiting, loop.sweep)) {
        alarm(SLURM_CALL_LIMIT_SECONDS);
        if (g_get_monotonic_time() >= work_due(&loop))
            work(&loop);
        beat(&loop);
        alarm(0);
        sleep_until_needed(&loop);
    }
    store_watch_migrations(NULL, NULL);
    tenancy_close(&loop.tenancy, NULL);
    g_clear_error(&loop.tenancy.unusable);
    for (int i = 0; i < TROUBLE_COUNT; i++)
        g_free(loop.troubles[i].cause);
    sweep_destroy(loop.sweep);
    waiting_destroy(loop.waiting);
    node_feed_destroy(loop.nodes);
}

void loop_idle(void)
{
    char ignored[4096];
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    while (poll(&input, 1, HEARTBEAT_SECONDS * 1000) <= 0 ||
           read(STDIN_FILENO, ignored, sizeof ignored) > 0)
        fputc('\n', stderr);
}
