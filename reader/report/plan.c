#include "reader/report/plan.h"

#include "reader/filter.h"
#include "reader/report/period.h"
#include "reader/suggestion.h"

#include <string.h>

#define USUAL_COLUMNS \
    "jobs,core_hours,core_efficiency,idle_core_hours,uncertain_core_hours,core_measured,memory_" \
    "efficiency,idle_gib_hours,gpu_hours,idle_gpu_hours"
#define COMPARED_COLUMNS \
    "jobs,previous_jobs,idle_core_hours,previous_idle_core_hours,core_efficiency,previous_core_" \
    "efficiency,core_efficiency_change,memory_efficiency,previous_memory_efficiency"
#define PEAK_COLUMNS \
    "core_hours,requested_core_hours,node_hours,requested_node_hours,peak_cores,peak_nodes,peak_" \
    "gpus"
#define EVERY_METRIC (((1U << METRIC_COUNT) - 1) * NEEDS_METRIC)

static bool read_keys(struct plan *plan, const char *list, GError **error)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        struct suggestion nearest = suggestion_begin(g_strstrip(*name));
        int key = 0;
        for (; key < KEY_COUNT && g_ascii_strcasecmp(*name, row_field_set.fields[key].name) != 0;
             key++)
            suggestion_offer(&nearest, row_field_set.fields[key].name);
        if (key == KEY_COUNT)
            return fail_as(error, ERROR_USAGE, "'%s' is not a key for --by%s", *name,
                           nearest.best ? suggestion_text(&nearest, "").text : "; see --help");
        if (!plan->by[key]) {
            g_ptr_array_add(plan->keys, (void *)&row_field_set.fields[key]);
            g_ptr_array_add(plan->columns, (void *)&row_field_set.fields[key]);
        }
        plan->by[key] = true;
    }
    return true;
}

static unsigned needs_of_flags(const struct options *options)
{
    return (options->compare ? NEEDS_PREVIOUS : 0) | (options->worst ? NEEDS_WORST : 0) |
           (options->peaks ? NEEDS_PEAKS : 0) | (options->percentiles ? EVERY_METRIC : 0);
}

static void add_column(struct plan *plan, const struct field *field)
{
    if (!g_ptr_array_find(plan->columns, field, NULL))
        g_ptr_array_add(plan->columns, (void *)field);
}

/* For programs, everything that the flags allow. For people, what fits a line. */
static bool choose_columns(struct plan *plan, const struct options *options, GError **error)
{
    unsigned asked = needs_of_flags(options);
    const char *format = options->format;
    bool usual = !format || *format == '+';
    bool everything = (usual && (plan->format == FORMAT_JSON || plan->format == FORMAT_CSV)) ||
                      (format && g_ascii_strcasecmp(format, "all") == 0);
    if (usual && !everything) {
        const char *first = options->compare                         ? COMPARED_COLUMNS
                            : options->peaks || options->percentiles ? "jobs"
                                                                     : USUAL_COLUMNS;
        field_set_select(&row_field_set, first, "", plan->columns, NULL);
        field_set_select(&row_field_set, options->peaks ? PEAK_COLUMNS : "", "", plan->columns,
                         NULL);
        asked &= ~NEEDS_PREVIOUS;
    }
    for (size_t i = KEY_COUNT; everything && i < row_field_set.count; i++)
        if (!row_field_needs(&row_field_set.fields[i]))
            add_column(plan, &row_field_set.fields[i]);
    if (format && g_ascii_strcasecmp(format, "all") != 0 &&
        !field_set_select(&row_field_set, format, "", plan->columns, error))
        return false;
    for (size_t i = KEY_COUNT; i < row_field_set.count; i++)
        if (row_field_needs(&row_field_set.fields[i]) &
            (usual || everything ? asked : asked & NEEDS_WORST))
            add_column(plan, &row_field_set.fields[i]);
    return true;
}

static bool choose_order(struct plan *plan, const struct options *options, GError **error)
{
    for (int key = KEY_month; !options->sort && key >= KEY_day; key--)
        if (plan->by[key])
            g_array_append_vals(plan->sort, &(struct sort_key){&row_field_set.fields[key], false},
                                1);
    return field_set_read_sort(&row_field_set,
                               options->sort ? options->sort : "-idle_core_hours,-core_hours",
                               plan->sort, error) &&
           (plan->sort->len <= MOST_SORT_KEYS ||
            fail_as(error, ERROR_USAGE, "--sort takes at most %d fields", MOST_SORT_KEYS));
}

static bool note_needs(struct plan *plan, const struct field *field, GError **error)
{
    plan->needs |= row_field_needs(field);
    return row_field_key(field) == KEY_COUNT || plan->by[row_field_key(field)] ||
           fail_as(error, ERROR_USAGE, "%s is a key: add it to --by", field->name);
}

static bool check_needs(struct plan *plan, GError **error)
{
    for (guint i = 0; i < plan->columns->len; i++)
        if (!note_needs(plan, plan->columns->pdata[i], error))
            return false;
    for (guint i = 0; i < plan->sort->len; i++)
        if (!note_needs(plan, g_array_index(plan->sort, struct sort_key, i).field, error))
            return false;
    if (plan->needs & NEEDS_PEAKS && summary_has_period(plan->by))
        return fail_as(error, ERROR_USAGE,
                       "peaks are of a whole window: give -S and -E, not day, week or month");
    if (!(plan->needs & NEEDS_PREVIOUS))
        return true;
    plan->window.end = known_or(plan->window.end, time(NULL));
    if (!known(plan->window.start) || plan->window.start >= plan->window.end)
        return fail_as(error, ERROR_USAGE,
                       "comparing with the period before needs -S, in the past");
    return !summary_has_period(plan->by) ||
           fail_as(error, ERROR_USAGE,
                   "rows by day, week or month have none to compare with in the period before");
}

bool plan_make(struct plan *plan, const struct options *options, GError **error)
{
    *plan = (struct plan){.keys = g_ptr_array_new(),
                          .columns = g_ptr_array_new(),
                          .sort = g_array_new(false, false, sizeof(struct sort_key)),
                          .limit = INT64_MAX,
                          .query = query_create()};
    if ((options->html || options->prometheus) && (options->format || needs_of_flags(options)))
        return fail_as(error, ERROR_USAGE,
                       "--html and --prometheus have figures of their own: they take no -o, "
                       "--compare, --worst, --peaks or --percentiles");
    const char *keys = options->by ? options->by : options->prometheus ? "partition" : "";
    return output_choose_format(options, &plan->format, error) && read_keys(plan, keys, error) &&
           choose_columns(plan, options, error) && choose_order(plan, options, error) &&
           options_number("limit", options->limit, 1, INT32_MAX, &plan->limit, error) &&
           window_parse(options, &plan->window, error) &&
           filter_apply_without_window(options, plan->query, error) && check_needs(plan, error);
}

void plan_clear(struct plan *plan)
{
    g_ptr_array_unref(plan->keys);
    g_ptr_array_unref(plan->columns);
    g_array_unref(plan->sort);
    query_destroy(plan->query);
}

static enum resource resource_sorted_by(const struct plan *plan)
{
    const char *name = g_array_index(plan->sort, struct sort_key, 0).field->name;
    return strstr(name, "gpu")                             ? GPUS
           : strstr(name, "gib") || strstr(name, "memory") ? MEMORY
                                                           : CORES;
}

static bool add_details(const struct plan *plan, struct summary *summary, struct store *store,
                        GError **error)
{
    struct query *runs = summary_query(summary, plan->query, plan->window);
    if (plan->needs & NEEDS_WORST)
        details_find_worst(summary, store, runs, resource_sorted_by(plan), error);
    if (!*error && plan->needs & NEEDS_PEAKS)
        details_find_peaks(summary, store, plan->query, plan->window, error);
    if (!*error)
        details_find_percentiles(summary, store, runs, plan->needs / NEEDS_METRIC, error);
    query_destroy(runs);
    return !*error;
}

struct summary *plan_run(const struct plan *plan, struct store *store, const bool by[KEY_COUNT],
                         GError **error)
{
    struct summary *summary = summary_create(by);
    if (!summary_add(summary, store, plan->query, plan->window, error) ||
        (plan->needs & NEEDS_PREVIOUS &&
         !summary_add_previous(summary, store, plan->query, window_before(plan->window), error)) ||
        !add_details(plan, summary, store, error)) {
        summary_destroy(summary);
        return NULL;
    }
    /* An amended run can leave its old group empty. */
    for (guint i = summary->groups->len; i-- > 0;) {
        const struct group *group = summary->groups->pdata[i];
        if (group->totals.runs == 0 &&
            !(group->details && !isnan(group->details->peaks[PEAK_CORES])) &&
            !(group->previous && group->previous->runs > 0))
            g_ptr_array_remove_index_fast(summary->groups, i);
    }
    rows_sort(summary->groups, plan->sort);
    return summary;
}
