/* jobeff status: is recording healthy and complete? */
#include "reader/commands.h"
#include "reader/health.h"
#include "reader/human.h"
#include "reader/output.h"
#include "reader/prometheus.h"
#include "reader/source.h"

#include <inttypes.h>
#include <json.h>
#include <stdio.h>

static void print_time(const char *label, int64_t when)
{
    if (known(when))
        print_line("%s: %s (%s ago)", label, human_time(when).text,
                   human_duration((double)MAX(0, time(NULL) - when)).text);
    else
        print_line("%s: none", label);
}

static void print_verification(const struct health *health)
{
    print_line("Verified: %" PRId64 " runs that ended from %s to %s, %u missing",
               health->verified_runs, human_time(health->verified.start).text,
               human_time(health->verified.end).text, health->missing->len);
    for (guint i = 0; i < health->missing->len; i++) {
        const struct missing_run *run = &g_array_index(health->missing, struct missing_run, i);
        print_line("Missing: %s, ended %s", run->id, human_time(run->end_time).text);
    }
}

static void print_text(const struct health *health)
{
    const struct heartbeat *beat = &health->heartbeat;
    print_line("Store: %s", health->store);
    if (health->recorder_running)
        print_line("Recorder: running, pid %" PRId64, beat->pid);
    if (known(health->incomplete_runs)) {
        print_time("Newest record", health->newest_end);
        if (!store_is_remote(health->location))
            print_time("Last sweep", health->swept_at);
        if (health->recorder_running)
            print_line("Backlog: %" PRId64 " job%s waiting for usage, %" PRId64
                       " line%s waiting for the log",
                       beat->waiting_jobs, plural(beat->waiting_jobs), health->queued_lines,
                       plural(health->queued_lines));
        print_line("Incomplete runs: %" PRId64, health->incomplete_runs);
    }
    if (health->recorder_running && beat->nodes.listening_since)
        print_line("Nodes: listening on port %" PRId64 "; they reported on %" PRId64
                   " of the last %" PRId64 " runs",
                   beat->nodes.port, health->runs_from_nodes,
                   health->runs_from_nodes + health->runs_without_nodes);
    if (known(health->unsent_records))
        print_line("PostgreSQL: %" PRId64 " record%s waiting to be sent", health->unsent_records,
                   plural(health->unsent_records));
    for (guint i = 0; i < health->feeders->len; i++) {
        const struct feeder *feeder = &g_array_index(health->feeders, struct feeder, i);
        g_autofree char *label =
            g_strdup_printf("Fed by %s, from %s", feeder->cluster, feeder->host);
        print_time(label, feeder->heard_at);
    }
    if (beat->error_time)
        print_line("Last error: %s, %s", human_time(beat->error_time).text, beat->error);
    if (known(health->verified.start))
        print_verification(health);
    for (guint i = 0; i < health->problems->len; i++) {
        const struct problem *problem = &g_array_index(health->problems, struct problem, i);
        print_line("%s: %s", problem->serious ? "Problem" : "Warning", problem->cause);
        print_line("  Fix: %s", problem->fix);
    }
    print_line("Status: %s", health_is_good(health) ? "healthy" : "unhealthy");
}

static void add_integer(json_object *object, const char *key, int64_t value)
{
    json_object_object_add(object, key, known(value) ? json_object_new_int64(value) : NULL);
}

static void add_text(json_object *object, const char *key, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    json_object_object_add(object, key, valid ? json_object_new_string(valid) : NULL);
}

static json_object *problems_json(const struct health *health)
{
    json_object *list = json_object_new_array();
    for (guint i = 0; i < health->problems->len; i++) {
        const struct problem *problem = &g_array_index(health->problems, struct problem, i);
        json_object *entry = json_object_new_object();
        json_object_object_add(entry, "serious", json_object_new_boolean(problem->serious));
        add_text(entry, "cause", problem->cause);
        add_text(entry, "fix", problem->fix);
        json_object_array_add(list, entry);
    }
    return list;
}

static json_object *feeders_json(const struct health *health)
{
    json_object *list = json_object_new_array();
    for (guint i = 0; i < health->feeders->len; i++) {
        const struct feeder *feeder = &g_array_index(health->feeders, struct feeder, i);
        json_object *entry = json_object_new_object();
        add_text(entry, "cluster", feeder->cluster);
        add_text(entry, "host", feeder->host);
        add_integer(entry, "time", feeder->heard_at);
        json_object_array_add(list, entry);
    }
    return list;
}

static json_object *verification_json(const struct health *health)
{
    json_object *verification = json_object_new_object(), *missing = json_object_new_array();
    for (guint i = 0; i < health->missing->len; i++) {
        const struct missing_run *run = &g_array_index(health->missing, struct missing_run, i);
        json_object *entry = json_object_new_object();
        add_text(entry, "id", run->id);
        add_integer(entry, "end_time", run->end_time);
        json_object_array_add(missing, entry);
    }
    add_integer(verification, "start", health->verified.start);
    add_integer(verification, "end", health->verified.end);
    add_integer(verification, "runs", health->verified_runs);
    json_object_object_add(verification, "missing", missing);
    return verification;
}

static int64_t if_nodes_report(const struct health *health, int64_t runs)
{
    return health->heartbeat.nodes.port ? runs : UNKNOWN;
}

static void print_json(const struct health *health)
{
    const struct heartbeat *beat = &health->heartbeat;
    json_object *status = json_object_new_object();
    json_object_object_add(status, "healthy", json_object_new_boolean(health_is_good(health)));
    add_text(status, "store", health->store);
    add_integer(status, "recorder_pid", health->recorder_running ? beat->pid : UNKNOWN);
    add_integer(status, "newest_end_time", health->newest_end);
    add_integer(status, "last_sweep_time", health->swept_at);
    add_integer(status, "waiting_jobs", health->recorder_running ? beat->waiting_jobs : UNKNOWN);
    add_integer(status, "queued_log_lines", health->queued_lines);
    add_integer(status, "incomplete_runs", health->incomplete_runs);
    add_integer(status, "latest_runs_from_nodes", if_nodes_report(health, health->runs_from_nodes));
    add_integer(status, "latest_runs_without_nodes",
                if_nodes_report(health, health->runs_without_nodes));
    add_integer(status, "unsent_records", health->unsent_records);
    json_object_object_add(status, "fed_by", feeders_json(health));
    add_text(status, "last_error", beat->error_time ? beat->error : NULL);
    add_integer(status, "last_error_time", positive_or(beat->error_time, UNKNOWN));
    json_object_object_add(status, "problems", problems_json(health));
    json_object_object_add(status, "verified",
                           known(health->verified.start) ? verification_json(health) : NULL);
    puts(json_object_to_json_string_ext(status, JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(status);
}

static void print_gauge(const char *name, const char *help, int64_t value)
{
    if (!known(value))
        return;
    prometheus_describe(name, help);
    prometheus_sample(name, "", (double)value);
}

static void print_prometheus(const struct health *health)
{
    print_gauge("healthy", "Whether recording has no serious problem.", health_is_good(health));
    print_gauge("problems", "Problems and warnings that jobeff status lists.",
                health->problems->len);
    print_gauge("recorder_running", "Whether a recorder holds the store.",
                store_is_remote(health->location) ? UNKNOWN : health->recorder_running);
    print_gauge("newest_record_timestamp_seconds", "When the newest recorded run ended.",
                health->newest_end);
    print_gauge("last_sweep_timestamp_seconds", "When the last sweep began.", health->swept_at);
    print_gauge("last_error_timestamp_seconds", "When the recorder last failed.",
                positive_or(health->heartbeat.error_time, UNKNOWN));
    print_gauge("waiting_jobs", "Jobs waiting for their usage.",
                health->recorder_running ? health->heartbeat.waiting_jobs : UNKNOWN);
    print_gauge("queued_log_lines", "Lines waiting for the log.", health->queued_lines);
    print_gauge("incomplete_runs", "Runs whose usage never arrived.", health->incomplete_runs);
    print_gauge("latest_runs_without_nodes", "Runs among the latest whose nodes did not report.",
                if_nodes_report(health, health->runs_without_nodes));
    print_gauge("unsent_records", "Records waiting to be sent to PostgreSQL.",
                health->unsent_records);
    print_gauge("missing_runs", "Runs in slurmdbd but not in the store.",
                known(health->verified.start) ? (int64_t)health->missing->len : UNKNOWN);
}

bool command_status(const struct options *options, GError **error)
{
    struct window window;
    enum format format;
    if (!output_choose_format(options, &format, error))
        return false;
    if (!options->verify && (options->start || options->end))
        return fail_as(error, ERROR_USAGE, "-S and -E go with --verify");
    g_autofree char *location =
        window_parse(options, &window, error) ? source_location(options, true, error) : NULL;
    if (!location)
        return false;
    struct health health;
    health_examine(&health, location);
    if (options->verify && !health_verify(&health, window, error)) {
        health.verified.start = UNKNOWN;
        health_add_problem(&health, true, "mend that, and verify again", "%s", (*error)->message);
        g_clear_error(error);
    }
    (options->json ? print_json : options->prometheus ? print_prometheus : print_text)(&health);
    /* A failure would keep `status --prometheus >new && mv` from publishing the bad news. */
    bool healthy = health_is_good(&health) || options->prometheus;
    health_clear(&health);
    return healthy || fail(error, "recording is not healthy");
}
