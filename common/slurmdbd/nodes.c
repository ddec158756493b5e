#include "common/slurmdbd/nodes.h"

#include "common/hostlist.h"
#include "common/slurm_compat.h"

#define KEEP_FOR G_TIME_SPAN_HOUR
/* For a node that is not in the cache: it may be new, or long gone. */
#define ASK_AGAIN_AFTER (30 * G_TIME_SPAN_SECOND)

struct node {
    int64_t usable_cpus, threads_per_core;
};

struct nodes {
    GHashTable *by_name;
    int64_t asked_at;
};

struct nodes *nodes_create(void)
{
    struct nodes *nodes = g_new(struct nodes, 1);
    *nodes =
        (struct nodes){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), -KEEP_FOR};
    return nodes;
}

void nodes_destroy(struct nodes *nodes)
{
    if (!nodes)
        return;
    g_hash_table_unref(nodes->by_name);
    g_free(nodes);
}

/* Nodes that have left the cluster stay: their last jobs may be still to come. */
static void load(struct nodes *nodes)
{
    node_info_msg_t *reply = NULL;
    bool loaded = slurm_load_node(0, &reply, SHOW_ALL) == SLURM_SUCCESS;
    nodes->asked_at = g_get_monotonic_time();
    for (uint32_t i = 0; loaded && i < reply->record_count; i++) {
        const node_info_t *info = &reply->node_array[i];
        int cores = info->sockets * info->cores;
        if (!info->name || cores == 0)
            continue;
        struct node *node = g_new(struct node, 1);
        node->usable_cpus = info->cpus_efctv;
        node->threads_per_core = info->cpus % cores == 0 ? info->cpus / cores : UNKNOWN;
        g_hash_table_insert(nodes->by_name, g_strdup(info->name), node);
    }
    slurm_free_node_info_msg(reply);
}

static const struct node *find(struct nodes *nodes, const char *name)
{
    int64_t age = g_get_monotonic_time() - nodes->asked_at;
    if (age >= (g_hash_table_contains(nodes->by_name, name) ? KEEP_FOR : ASK_AGAIN_AFTER))
        load(nodes);
    return g_hash_table_lookup(nodes->by_name, name);
}

void nodes_describe(struct nodes *nodes, struct record *job)
{
    g_auto(GStrv) names = hostlist_expand(job->node_list);
    int64_t threads = UNKNOWN, cpus = 0;
    for (char **name = names; *name; name++) {
        const struct node *node = find(nodes, *name);
        if (!node)
            return;
        threads =
            name == names || threads == node->threads_per_core ? node->threads_per_core : UNKNOWN;
        cpus += node->usable_cpus;
    }
    job->threads_per_core = threads;
    job->exclusive = cpus > 0 ? job->cpus >= cpus : UNKNOWN;
}
