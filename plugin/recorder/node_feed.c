#include "plugin/recorder/node_feed.h"

#include "common/hostlist.h"
#include "common/nodes/merge.h"
#include "common/nodes/signing.h"
#include "common/slurm_compat.h"
#include "common/store/summaries.h"
#include "plugin/recorder/listener.h"

/* Two rounds of a node's courier; and after an outage, one at its slowest. */
#define WAIT_SECONDS 6
#define WAIT_AFTER_OUTAGE_SECONDS 20

#define EXPIRE_EVERY_SECONDS 3600
#define MOST_NODES_NAMED 5

struct node_feed {
    int port;
    struct listener *listener;
    int64_t expired_at;
    GString *per_node, *absence;
};

struct node_feed *node_feed_create(int port)
{
    struct node_feed *feed = g_new(struct node_feed, 1);
    *feed = (struct node_feed){port, .per_node = g_string_new(NULL), .absence = g_string_new(NULL)};
    return feed;
}

void node_feed_destroy(struct node_feed *feed)
{
    g_string_free(feed->per_node, true);
    g_string_free(feed->absence, true);
    g_free(feed);
}

int node_feed_descriptor(const struct node_feed *feed)
{
    return feed->listener ? listener_descriptor(feed->listener) : -1;
}

static bool store_arrivals(struct node_feed *feed, struct store *store, const GPtrArray *arrivals,
                           GError **error)
{
    if (!store_begin(store, error))
        return false;
    for (guint i = 0; i < arrivals->len; i++) {
        const struct arrival *arrival = arrivals->pdata[i];
        if (!store_add_summary(store, &arrival->summary, arrival->text, error))
            return false;
    }
    if (llabs(time(NULL) - feed->expired_at) > EXPIRE_EVERY_SECONDS) {
        feed->expired_at = time(NULL);
        if (!store_expire_summaries(store, error))
            return false;
    }
    return store_commit(store, error);
}

bool node_feed_take(struct node_feed *feed, struct store *store, GHashTable *job_ids,
                    GError **error)
{
    if (!feed->port)
        return true;
    if (!feed->listener) {
        signing_follow(slurm_conf.authinfo);
        feed->listener = listener_start(feed->port, slurm_conf.slurmd_user_id);
    }
    GPtrArray *arrivals = listener_take(feed->listener);
    bool stored = arrivals->len == 0 || store_arrivals(feed, store, arrivals, error);
    for (guint i = 0; stored && i < arrivals->len; i++) {
        struct arrival *arrival = arrivals->pdata[i];
        arrival->stored = true;
        g_hash_table_add(job_ids, GUINT_TO_POINTER(arrival->summary.job_id));
    }
    listener_answer(feed->listener, arrivals);
    return stored;
}

bool node_feed_expects(const struct node_feed *feed, const struct record *record)
{
    return feed->port && record->node_list && known(record->start_time) &&
           !(record->notes & (NOTE_NEVER_STARTED | NOTE_RESIZED));
}

int64_t node_feed_patience(const struct node_feed *feed, const struct record *record)
{
    struct node_report report;
    node_feed_describe(feed, &report);
    int64_t since = positive_or(report.listening_since, time(NULL)), seconds = WAIT_SECONDS;
    if (record->end_time <= since)
        seconds = CLAMP(since + WAIT_AFTER_OUTAGE_SECONDS - time(NULL), seconds,
                        WAIT_AFTER_OUTAGE_SECONDS);
    return *report.deafness ? 0 : seconds * G_TIME_SPAN_SECOND;
}

/* In the order of the run's nodes. A node that sent nothing gets a summary with no job. */
static GArray *load_summaries(struct store *store, const struct run *run, GError **error)
{
    g_autoptr(GHashTable) texts =
        store_summaries(store, run->job.job_id, run_start_window(run), error);
    if (!texts)
        return NULL;
    g_auto(GStrv) nodes = hostlist_expand(run->job.node_list);
    GArray *summaries =
        g_array_sized_new(false, false, sizeof(struct summary), g_strv_length(nodes));
    for (char **node = nodes; *node; node++) {
        const char *text = g_hash_table_lookup(texts, *node);
        struct summary summary;
        if (!text || !summary_decode(text, &summary))
            summary_begin(&summary, 0, *node, 0, 1);
        g_array_append_val(summaries, summary);
    }
    return summaries;
}

static bool are_complete(const GArray *summaries)
{
    for (guint i = 0; i < summaries->len; i++)
        if (!summary_has_usage(&g_array_index(summaries, struct summary, i)))
            return false;
    return summaries->len > 0;
}

bool node_feed_merge(struct node_feed *feed, struct store *store, const struct run *run,
                     struct record *record, GError **error)
{
    /* Counted first, since a large job is asked about many times while its nodes report. */
    int64_t count;
    if (!store_count_summaries(store, record->job_id, run_start_window(run), &count, error))
        return false;
    g_autoptr(GArray) summaries = count >= record->nodes ? load_summaries(store, run, error) : NULL;
    if (!summaries || !are_complete(summaries)) {
        record->notes |= NOTE_NODES_MISSING;
        return !*error;
    }
    record_merge_nodes(record, (struct summary *)summaries->data, summaries->len,
                       g_string_truncate(feed->per_node, 0));
    return node_feed_discard(store, run, error);
}

bool node_feed_holds(const struct node_feed *feed, struct store *store, int64_t job_id, bool *holds,
                     GError **error)
{
    int64_t count = 0;
    bool counted = !feed->port || store_count_summaries(
                                      store, job_id, (struct span){0, G_MAXDOUBLE}, &count, error);
    *holds = count > 0;
    return counted;
}

bool node_feed_discard(struct store *store, const struct run *run, GError **error)
{
    return store_begin(store, error) &&
           store_drop_summaries(store, run->job.job_id, run_start_window(run), error);
}

bool node_feed_give_up(struct node_feed *feed, struct store *store, const struct run *run,
                       GError **error)
{
    g_autoptr(GArray) summaries = load_summaries(store, run, error);
    if (!summaries)
        return false;
    int failed = 0;
    g_string_printf(feed->absence, "job %s", run->job.id);
    for (guint i = 0; i < summaries->len; i++) {
        const struct summary *summary = &g_array_index(summaries, struct summary, i);
        if (!summary_has_usage(summary) && ++failed <= MOST_NODES_NAMED)
            g_string_append_printf(feed->absence, "%s %s %s", failed > 1 ? "," : ":",
                                   summary->use.node,
                                   summary->job_id ? "found no cgroup" : "sent nothing");
    }
    if (failed > MOST_NODES_NAMED)
        g_string_append_printf(feed->absence, ", and %d more", failed - MOST_NODES_NAMED);
    return true;
}

void node_feed_describe(const struct node_feed *feed, struct node_report *report)
{
    *report = (struct node_report){.port = feed->port};
    if (feed->listener)
        listener_describe(feed->listener, report);
    g_strlcpy(report->absence, feed->absence->str, sizeof report->absence);
}
