#include "reader/node_health.h"

#include "common/conf_file.h"
#include "common/site.h"
#include "common/store/query.h"
#include "reader/human.h"

#include <glob.h>
#include <inttypes.h>
#include <string.h>

#define LATEST_RUNS 100
#define BAD_PORT (-1)

/* A refusal older than this is not taken for the cause. */
#define RECENT_SECONDS HOUR

/* A failed node cannot report, nor can one on which the job was cancelled as it began. */
static bool count_run(const struct record *run, void *context, G_GNUC_UNUSED GError **error)
{
    struct health *health = context;
    health->runs_from_nodes += is_from_nodes(run);
    health->runs_without_nodes +=
        run->notes & NOTE_NODES_MISSING && run->elapsed_seconds > 0 && !has_state(run, "NODE_FAIL");
    return true;
}

bool node_health_count(struct health *health, struct store *store, GError **error)
{
    struct query *query = query_create();
    query_require_window(query, known_or(health->newest_end, 0) - HOUR, UNKNOWN);
    query_sort_by(query, &record_fields[FIELD_end_time], true);
    query->limit = LATEST_RUNS;
    query->wanted[FIELD_per_node] = false;
    bool counted = store_scan(store, query, count_run, health, error);
    query_destroy(query);
    return counted;
}

/* As the plugin reads its line: the last port= counts. */
static int64_t port_on_line(const char *line)
{
    g_auto(GStrv) words = g_strsplit_set(line, " \t", -1);
    int64_t port = BAD_PORT;
    for (char **word = words; *word; word++)
        if (g_str_has_prefix(*word, "port=") &&
            !g_ascii_string_to_signed(*word + strlen("port="), 10, 1, 65535, &port, NULL))
            port = BAD_PORT;
    return port;
}

/* The port in this machine's plugstack.conf; 0 if the plugin is not there. */
static int64_t plugstack_port(void)
{
    g_autofree char *pattern = slurm_conf_neighbour("plugstack.conf{,.d/*.conf}");
    glob_t paths = {0};
    int64_t port = 0;
    glob(pattern, GLOB_BRACE, NULL, &paths);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        g_auto(GStrv) lines = conf_read_lines(paths.gl_pathv[i], NULL);
        for (char **line = lines; lines && *line; line++)
            if (strstr(*line, "spank_jobeff"))
                port = port_on_line(*line);
    }
    globfree(&paths);
    return port;
}

/* Returns whether it found something that keeps every node from reporting. */
static bool examine_set_up(struct health *health, const struct settings *settings,
                           int64_t nodes_port)
{
    g_autoptr(GHashTable) conf = slurm_conf_read();
    g_autoptr(GError) error = NULL;
    const char *flags = g_hash_table_lookup(conf, "prologflags");
    bool contained = setting_mentions(flags, "contain") || setting_mentions(flags, "x11") ||
                     setting_mentions(flags, "RunInJob");
    guint before = health->problems->len;
    int port;
    if (!settings_node_port(settings, g_hash_table_lookup(conf, "jobcomptype"),
                            g_hash_table_lookup(conf, "jobcompparams"), &port, &error))
        health_add_problem(health, false, "correct it, then restart slurmctld", "%s",
                           error->message);
    else if (nodes_port == BAD_PORT)
        health_add_problem(health, false, "give it the port= of JobCompParams, then restart slurmd",
                           "plugstack.conf gives spank_jobeff.so no valid port");
    else if (nodes_port && nodes_port != port)
        health_add_problem(health, false,
                           "give the same port= in JobCompParams and in plugstack.conf, then "
                           "restart slurmctld and each slurmd",
                           "nodes send to port %" PRId64 ", where the recorder does not listen",
                           nodes_port);
    else if (port && health->recorder_running && port != health->heartbeat.nodes.port)
        health_add_problem(health, false, "restart slurmctld, or a recorder that runs by itself",
                           "the recorder started without port %d, and does not listen there", port);
    if (port && !contained && g_hash_table_size(conf) > 0)
        health_add_problem(health, false, "set PrologFlags=Contain",
                           "nodes measure nothing, since jobs have no extern step");
    return health->problems->len > before;
}

void node_health_examine(struct health *health, const struct settings *settings)
{
    const struct node_report *report = &health->heartbeat.nodes;
    int64_t nodes_port = plugstack_port();
    bool explained = examine_set_up(health, settings, nodes_port);
    if (!health->recorder_running || !report->port)
        return;
    if (*report->deafness)
        health_add_problem(health, false,
                           "free the port, or choose another here and in plugstack.conf", "%s",
                           report->deafness);
    if (health->runs_without_nodes == 0)
        return;
    const char *fix =
        nodes_port ? "look for spank_jobeff in those nodes' slurmd logs, and for jobeff-courier in "
                     "their syslog; a firewall may block the port"
                   : "install spank_jobeff.so on the nodes, and name it in their plugstack.conf";
    bool refused = time(NULL) - report->refusal_time < RECENT_SECONDS;
    /* Anyone can cause a refusal, so one must not hide the other advice. */
    if (explained || *report->deafness)
        fix = "mend what is said above; nodes send again what they have measured";
    if (refused)
        health_add_problem(
            health, false,
            strstr(report->refusal, "MUNGE: ")
                ? "nodes and controller need munged with one key, and clocks that agree"
                : "if a node sent it, give that the controller's SlurmdUser and version of jobeff",
            "at %s a summary was refused, %s", human_time(report->refusal_time).text,
            report->refusal);
    health_add_problem(
        health, false, fix, "nodes did not report on %" PRId64 " of the last %" PRId64 " runs%s%s",
        health->runs_without_nodes, health->runs_without_nodes + health->runs_from_nodes,
        *report->absence ? "; lately " : "", report->absence);
}
