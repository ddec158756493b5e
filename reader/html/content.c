#include "reader/html/content.h"

#include "reader/advice/search.h"

/* Advice reads every run, so on a long page it is from about this many of the latest. */
#define MOST_ADVISED_RUNS 150000

#define MOST_DAYS 62
#define MOST_WEEKS 30

static bool find_span(struct content *content, const struct plan *plan, struct store *store,
                      GError **error)
{
    int64_t first, last;
    if (!store_nth_end_after(store, known_or(plan->window.start, 0) - 1, 1, &first, error) ||
        !store_newest_end(store, &last, error))
        return false;
    if (known(first) && first < known_or(plan->window.end, INT64_MAX))
        content->span = (struct window){known_or(plan->window.start, first),
                                        known_or(plan->window.end, last + 1)};
    int64_t days = known(content->span.start) ? (MIN(content->span.end, last) - first) / DAY : 0;
    content->period = days <= MOST_DAYS ? BY_DAY : days / 7 <= MOST_WEEKS ? BY_WEEK : BY_MONTH;
    return true;
}

static bool add_trend(struct content *content, const struct plan *plan, struct store *store,
                      GError **error)
{
    bool by[KEY_COUNT] = {false};
    by[KEY_day + content->period] = true;
    if (!(content->trend = plan_run(plan, store, by, error)))
        return false;
    g_autoptr(GArray) by_label = g_array_new(false, false, sizeof(struct sort_key));
    rows_sort(content->trend->groups, by_label);
    return true;
}

static bool add_table(struct content *content, const struct plan *plan, struct store *store,
                      const bool *by, GError **error)
{
    struct summary *table = plan_run(plan, store, by, error);
    if (table)
        g_ptr_array_add(content->tables, table);
    return table != NULL;
}

static bool add_tables(struct content *content, const struct plan *plan, struct store *store,
                       GError **error)
{
    static const bool usual[][KEY_COUNT] = {
        {[KEY_user] = true}, {[KEY_account] = true}, {[KEY_partition] = true}};
    if (plan->keys->len > 0)
        return add_table(content, plan, store, plan->by, error);
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        if (!add_table(content, plan, store, usual[i], error))
            return false;
    return true;
}

static bool add_advice(struct content *content, const struct plan *plan, struct store *store,
                       GError **error)
{
    int64_t runs = content->trend->total.totals.runs, last;
    if (!store_newest_end(store, &last, error))
        return false;
    if (runs > MOST_ADVISED_RUNS && known(content->span.start)) {
        int64_t end = MIN(content->span.end, last + 1), first;
        if (!store_nth_end_after(store, content->span.start - 1, 1, &first, error))
            return false;
        content->advice_start =
            end - (int64_t)((double)(end - first) * MOST_ADVISED_RUNS / (double)runs) - 1;
    }
    struct query *query = query_copy(plan->query);
    query_require_window(query, known_or(content->advice_start, plan->window.start),
                         plan->window.end);
    content->advice = advice_search(store, query, MOST_FINDINGS, &runs, error);
    query_destroy(query);
    return content->advice != NULL;
}

static void destroy_summary(void *summary)
{
    summary_destroy(summary);
}

bool content_gather(struct content *content, const struct plan *plan, struct store *store,
                    GError **error)
{
    *content = (struct content){.span = {UNKNOWN, UNKNOWN},
                                .tables = g_ptr_array_new_with_free_func(destroy_summary),
                                .advice_start = UNKNOWN};
    return find_span(content, plan, store, error) && add_trend(content, plan, store, error) &&
           add_tables(content, plan, store, error) && add_advice(content, plan, store, error);
}

void content_clear(struct content *content)
{
    if (content->trend)
        summary_destroy(content->trend);
    if (content->advice)
        g_ptr_array_unref(content->advice);
    g_ptr_array_unref(content->tables);
}
