#include "common/import/resizes.h"

#include <inttypes.h>

static char *key_of(const struct record *job, int64_t time)
{
    return g_strdup_printf("%s %s %" PRId64, job->cluster ? job->cluster : "", job->id, time);
}

GHashTable *resizes_create(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void resizes_note(GHashTable *resizes, const struct record *job)
{
    if (has_state(job, "RESIZING") && known(job->end_time))
        g_hash_table_add(resizes, key_of(job, job->end_time));
}

bool resizes_precede(GHashTable *resizes, const struct record *job)
{
    g_autofree char *key = g_hash_table_size(resizes) > 0 ? key_of(job, job->submit_time) : NULL;
    return key && g_hash_table_contains(resizes, key);
}
