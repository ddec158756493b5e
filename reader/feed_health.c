#include "reader/feed_health.h"

#include "common/store/feed.h"
#include "reader/human.h"

#define SILENT_AFTER_SECONDS (5 * (int64_t)FEED_BEAT_SECONDS)

bool feed_health_of_source(struct health *health, struct store *store, GError **error)
{
    const struct mirror_report *report = &health->heartbeat.mirror;
    int64_t last_row, sent;
    if (!health->recorder_running || !report->time)
        return true;
    if (!store_last_row(store, &last_row, error) ||
        !store_get_mark(store, MARK_FED_THROUGH, &sent, error))
        return false;
    health->unsent_records = MAX(0, last_row - known_or(sent, 0));
    if (*report->error)
        health_add_problem(health, true, "mend that; the recorder keeps trying, and will catch up",
                           "%s", report->error);
    else if (time(NULL) - report->time > SILENT_AFTER_SECONDS)
        health_add_problem(health, true, "check the server; the recorder will catch up",
                           "PostgreSQL has not answered since %s", human_time(report->time).text);
    return true;
}

/* A backup controller feeds only while it is in charge, so a cluster is judged by its latest. */
static void note_feed(const struct feed *feed, void *context)
{
    struct health *health = context;
    GArray *feeders = health->feeders;
    if (feeders->len > 0 &&
        g_strcmp0(g_array_index(feeders, struct feeder, feeders->len - 1).cluster, feed->cluster) ==
            0)
        return;
    struct feeder feeder = {g_intern_string(feed->cluster), g_intern_string(feed->host),
                            feed->heard_at};
    g_array_append_val(feeders, feeder);
    if (time(NULL) - feed->heard_at > SILENT_AFTER_SECONDS)
        health_add_problem(health, true,
                           "run jobeff status on its controller; if the cluster is gone for good, "
                           "delete its rows from jobeff.feeds",
                           "cluster %s has sent nothing since %s", feed->cluster,
                           human_time(feed->heard_at).text);
}

bool feed_health_of_target(struct health *health, struct store *store, GError **error)
{
    if (!feed_list(store, note_feed, health, error))
        return false;
    if (health->feeders->len == 0)
        health_add_problem(health, false, "set Postgres= in jobeff.conf on a controller",
                           "no recorder feeds this database");
    return true;
}
