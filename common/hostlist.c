#include "common/hostlist.h"

#include "common/slurm_compat.h"

#include <stdlib.h>
#include <string.h>

char **hostlist_expand(const char *range)
{
    GPtrArray *names = g_ptr_array_new();
    if (!strpbrk(range, "[,")) {
        g_ptr_array_add(names, g_strdup(range));
    } else {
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
