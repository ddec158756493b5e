#include "reader/health.h"

#include "common/settings.h"
#include "common/slurmdbd/walk.h"
#include "common/store/log.h"
#include "reader/feed_health.h"
#include "reader/human.h"
#include "reader/node_health.h"
#include "reader/slurm_settings.h"
#include "reader/start_advice.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define SILENT_AFTER_SECONDS (6 * (int64_t)HEARTBEAT_SECONDS)
#define SWEEP_LATE_AFTER_SECONDS 600

/* A run that ended this recently may still be waiting for its steps. */
#define SETTLING_SECONDS 180

#define SEE_LOG \
    "see the jobcomp/jobeff lines in the slurmctld log, or journalctl -u jobeff-recorder"

void health_add_problem(struct health *health, bool serious, const char *fix, const char *format,
                        ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct problem problem = {serious, g_strdup_vprintf(format, arguments), fix};
    va_end(arguments);
    g_array_append_val(health->problems, problem);
}

static bool read_store(struct health *health, GError **error)
{
    struct store *store = store_open(health->location, STORE_READ, error);
    bool remote = store_is_remote(health->location);
    if (store && remote) {
        g_free(health->store);
        health->store = g_strdup(store_name(store));
    }
    bool read = store && store_newest_end(store, &health->newest_end, error) &&
                store_get_mark(store, MARK_SWEPT_AT, &health->swept_at, error) &&
                log_count_queued(store, &health->queued_lines, error) &&
                store_count_incomplete(store, &health->incomplete_runs, error) &&
                (remote ? feed_health_of_target(health, store, error)
                        : node_health_count(health, store, error) &&
                              feed_health_of_source(health, store, error));
    store_close(store);
    return read;
}

static void examine_recorder(struct health *health, double sweep_seconds)
{
    const struct heartbeat *beat = &health->heartbeat;
    int64_t now = time(NULL);
    health->recorder_running = heartbeat_read(health->store, &health->heartbeat);
    if (!health->recorder_running)
        health_add_problem(health, true, start_advice(health->store),
                           "no recorder is running on this store");
    else if (beat->time && now - beat->time > SILENT_AFTER_SECONDS)
        health_add_problem(health, true,
                           "check that slurmdbd and the disk answer; a stuck recorder is restarted "
                           "within 5 minutes",
                           "the recorder has been silent for %" PRId64 " s", now - beat->time);
    else if (beat->migrating)
        health_add_problem(
            health, true, "wait; it then catches up",
            "the recorder is bringing the store to a new format, and is at run %" PRId64,
            beat->migrating);
    else if (beat->failing)
        health_add_problem(health, true, "mend that; the recorder keeps trying, and will catch up",
                           "%s", beat->error);
    else if (known(health->swept_at) &&
             now - health->swept_at > SWEEP_LATE_AFTER_SECONDS + (int64_t)sweep_seconds)
        health_add_problem(health, true, "if it is not just catching up, " SEE_LOG,
                           "no sweep of slurmdbd has finished since %s",
                           human_time(health->swept_at).text);
}

static void free_cause(void *problem)
{
    g_free(((struct problem *)problem)->cause);
}

static void free_id(void *run)
{
    g_free(((struct missing_run *)run)->id);
}

static const char *advice_on_store(const char *location, const GError *error)
{
    g_autofree char *database = g_build_filename(location, STORE_DATABASE, NULL);
    if (error->code != ERROR_NO_STORE)
        return SEE_LOG;
    int cause = access(database, R_OK) == 0 ? 0 : errno;
    if (cause == EACCES)
        return "run this as root, or in the store's group";
    return cause == ENOTDIR
               ? "a store is a directory: change or remove JobCompLoc, then restart slurmctld"
               : start_advice(location);
}

static void examine_here(struct health *health)
{
    const char *location = health->location;
    g_autoptr(GError) error = NULL;
    struct settings settings;
    if (!settings_load(&settings, &error))
        health_add_problem(health, true, "correct jobeff.conf, then run scontrol reconfigure", "%s",
                           error->message);
    g_clear_error(&error);
    if (g_file_test(location, G_FILE_TEST_IS_DIR) && access(location, X_OK) == 0)
        examine_recorder(health, settings.sweep_seconds);
    if (!read_store(health, &error) &&
        !(health->heartbeat.failing && error->code == ERROR_STORE_UNUSABLE))
        health_add_problem(health, true, advice_on_store(location, error), "%s", error->message);
    node_health_examine(health, &settings);
    settings_clear(&settings);
    slurm_settings_examine(health);
}

void health_examine(struct health *health, const char *location)
{
    *health = (struct health){
        .location = location,
        .store = g_strdup(store_is_remote(location) ? "PostgreSQL" : location),
        .unsent_records = UNKNOWN,
        .feeders = g_array_new(false, false, sizeof(struct feeder)),
        .newest_end = UNKNOWN,
        .swept_at = UNKNOWN,
        .queued_lines = UNKNOWN,
        .incomplete_runs = UNKNOWN,
        .problems = g_array_new(false, false, sizeof(struct problem)),
        .verified = {UNKNOWN, UNKNOWN},
        .missing = g_array_new(false, false, sizeof(struct missing_run)),
    };
    g_array_set_clear_func(health->problems, free_cause);
    g_array_set_clear_func(health->missing, free_id);

    g_autoptr(GError) error = NULL;
    if (!store_is_remote(location))
        examine_here(health);
    else if (!read_store(health, &error))
        health_add_problem(health, true, "check the URL, ~/.pgpass and the server", "%s",
                           error->message);
}

struct comparison {
    struct health *health;
    struct store *store;
};

static bool compare_run(const struct run *run, void *context, GError **error)
{
    struct comparison *comparison = context;
    struct stored_run stored;
    if (!known(run->job.end_time))
        return true;
    if (!store_find(comparison->store, &run->job, &stored, error))
        return false;
    comparison->health->verified_runs++;
    if (!stored.exists) {
        struct missing_run missing = {g_strdup(run->job.id), run->job.end_time};
        g_array_append_val(comparison->health->missing, missing);
    }
    return true;
}

static bool compare(struct comparison *comparison, struct window window, GError **error)
{
    int64_t since, pruned_before;
    if (!store_get_mark(comparison->store, MARK_RECORDING_SINCE, &since, error) ||
        !store_get_mark(comparison->store, MARK_PRUNED_BEFORE, &pruned_before, error))
        return false;
    window.end = known_or(window.end, time(NULL) - SETTLING_SECONDS);
    window.start = known_or(window.start, MAX(window.end - DAY, since));
    window.start = MIN(MAX(window.start, pruned_before), window.end);
    comparison->health->verified = window;

    struct slurmdbd *slurmdbd = slurmdbd_create(NULL, error);
    for (struct walk walk = walk_begin(window.start, MIN(window.end, time(NULL) + 1));
         !*error && walk.from < walk.to;)
        walk_step(&walk, slurmdbd, compare_run, comparison, error);
    slurmdbd_destroy(slurmdbd);
    return !*error;
}

bool health_verify(struct health *health, struct window window, GError **error)
{
    struct comparison comparison = {health, store_open(health->location, STORE_READ, error)};
    bool compared = comparison.store && compare(&comparison, window, error);
    store_close(comparison.store);
    if (health->missing->len > 0)
        health_add_problem(health, true, "run jobeff import --slurmdbd with the same -S and -E",
                           "%u run%s in slurmdbd, but not in the store", health->missing->len,
                           health->missing->len == 1 ? " is" : "s are");
    return compared;
}

bool health_is_good(const struct health *health)
{
    for (guint i = 0; i < health->problems->len; i++)
        if (g_array_index(health->problems, struct problem, i).serious)
            return false;
    return true;
}

void health_clear(struct health *health)
{
    g_free(health->store);
    g_array_unref(health->feeders);
    g_array_unref(health->problems);
    g_array_unref(health->missing);
}
