#include "common/hostlist.h"

#include "common/slurm_compat.h"

#include <stdlib.h>
#include <string.h>

/* Of one range, in Slurm. */
#define MOST_NODES 65536

/* Returns what follows "1-4,7]", or NULL. */
static const char *skip_numbers(const char *at)
{
    for (char *end;; at = end + 1) {
        if (!g_ascii_isdigit(*at))
            return NULL;
        guint64 first = g_ascii_strtoull(at, &end, 10), last = first;
        if (*end == '-' && g_ascii_isdigit(end[1]))
            last = g_ascii_strtoull(end + 1, &end, 10);
        if (last < first || last > G_MAXINT32 || last - first >= MOST_NODES)
            return NULL;
        if (*end != ',')
            return *end == ']' ? end + 1 : NULL;
    }
}

/* A file can hold anything, and libslurm leaks and complains on a range that it cannot read. */
static bool is_well_formed(const char *range)
{
    while (range && *(range += strcspn(range, "[]")))
        range = *range == '[' ? skip_numbers(range + 1) : NULL;
    return range != NULL;
}

char **hostlist_expand(const char *range)
{
    GPtrArray *names = g_ptr_array_new();
    if (!strpbrk(range, "[,")) {
        g_ptr_array_add(names, g_strdup(range));
    } else if (is_well_formed(range)) {
        slurm_hostlist *hosts = slurm_hostlist_create(range);
        for (char *name; hosts && (name = slurm_hostlist_shift(hosts)); free(name))
            g_ptr_array_add(names, g_strdup(name));
        if (hosts)
            slurm_hostlist_destroy(hosts);
    }
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, false);
}

int64_t hostlist_count_distinct(const GPtrArray *ranges)
{
    g_autoptr(GHashTable) seen_ranges = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < ranges->len; i++) {
        if (!g_hash_table_add(seen_ranges, ranges->pdata[i]))
            continue;
        g_autofree char **names = hostlist_expand(ranges->pdata[i]);
        for (char **name = names; *name; name++)
            g_hash_table_add(nodes, *name);
    }
    return g_hash_table_size(nodes);
}
