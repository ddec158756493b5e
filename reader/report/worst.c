/* Each row's most wasteful jobs. */
#include "common/store/gpu_types.h"
#include "reader/report/details.h"

#include <string.h>

struct search {
    struct summary *summary;
    enum resource resource;
    GHashTable *gpu_types;
};

/* Runs come in any order, so a tie goes by the id. */
static bool is_worse(const struct details *details, int place, const char *id, int64_t waste)
{
    return waste > details->worst_waste[place] ||
           (waste == details->worst_waste[place] && strverscmp(id, details->worst_ids[place]) < 0);
}

static void offer(struct summary *summary, struct details *details, const char *id, int64_t waste)
{
    int place = WORST_JOBS;
    while (place > 0 && is_worse(details, place - 1, id, waste))
        place--;
    if (place == WORST_JOBS)
        return;
    for (int i = WORST_JOBS - 1; i > place; i--) {
        details->worst_ids[i] = details->worst_ids[i - 1];
        details->worst_waste[i] = details->worst_waste[i - 1];
    }
    details->worst_ids[place] = g_string_chunk_insert(summary->texts, id);
    details->worst_waste[place] = waste;
}

static bool consider(const struct record *record, void *context, GError **error)
{
    struct search *search = context;
    struct totals totals;
    totals_of_record(record, &totals);
    int64_t waste = totals_idle(&totals, search->resource);
    if (waste <= 0 || (search->resource == GPUS &&
                       !gpu_type_named(search->gpu_types, record->gpu_type).has_shown_use))
        return true;
    struct group *group = summary_group_of(search->summary, record, error);
    if (!group)
        return false;
    offer(search->summary, details_of(group), record->id, waste);
    offer(search->summary, details_of(&search->summary->total), record->id, waste);
    return true;
}

static void list_ids(struct summary *summary, struct details *details)
{
    if (!details || !details->worst_ids[0])
        return;
    g_autoptr(GString) list = g_string_new(details->worst_ids[0]);
    for (int i = 1; i < WORST_JOBS && details->worst_ids[i]; i++)
        g_string_append_printf(list, ",%s", details->worst_ids[i]);
    details->worst_list = g_string_chunk_insert(summary->texts, list->str);
}

bool details_find_worst(struct summary *summary, struct store *store, const struct query *query,
                        enum resource resource, GError **error)
{
    g_autoptr(GHashTable) gpu_types = store_gpu_types(store, error);
    struct query *runs = query_copy(query);
    for (int i = 0; i < FIELD_COUNT; i++)
        runs->wanted[i] |= totals_fields[i] || i == FIELD_id;
    runs->in_any_order = true;
    bool found = gpu_types && store_scan(store, runs, consider,
                                         &(struct search){summary, resource, gpu_types}, error);
    query_destroy(runs);
    for (guint i = 0; i < summary->groups->len; i++)
        list_ids(summary, ((struct group *)summary->groups->pdata[i])->details);
    list_ids(summary, summary->total.details);
    return found;
}
