/* Exact percentiles in little memory: count each row's values, then meet them in order. */
#include "common/formulas.h"
#include "reader/report/details.h"

static const double SHARES[PERCENTILE_COUNT] = {[MEDIAN] = 0.5, [P95] = 0.95};

static const struct definition {
    enum field_id field;
    enum field_id per; /* FIELD_schema for nothing */
} METRICS[METRIC_COUNT] = {
    [OF_WAIT] = {FIELD_wait_seconds, FIELD_schema},
    [OF_ELAPSED] = {FIELD_elapsed_seconds, FIELD_schema},
    [OF_CORE_EFFICIENCY] = {FIELD_core_efficiency, FIELD_schema},
    [OF_MEMORY_EFFICIENCY] = {FIELD_memory_efficiency, FIELD_schema},
    [OF_TIME_EFFICIENCY] = {FIELD_time_efficiency, FIELD_schema},
    [OF_MEMORY_PER_CORE] = {FIELD_memory_peak_bytes, FIELD_cpus},
    [OF_MEMORY_PER_GPU] = {FIELD_gpu_memory_peak_bytes, FIELD_gpus},
};

struct pass {
    struct summary *summary;
    enum metric metric;
    bool counting;
};

static double value_of(const struct record *record, const struct definition *metric)
{
    const struct field *field = &record_fields[metric->field];
    double value = field_storage(field) == AS_REAL ? FIELD_REAL(record, field)
                                                   : (double)FIELD_INTEGER(record, field);
    return value / (metric->per == FIELD_cpus   ? record_cores(record)
                    : metric->per == FIELD_gpus ? (double)record->gpus
                                                : 1);
}

static void meet(struct details *details, const struct pass *pass, double value)
{
    if (pass->counting) {
        details->count++;
        return;
    }
    details->rank++;
    for (int i = 0; i < PERCENTILE_COUNT; i++)
        if (details->rank == (int64_t)ceil(SHARES[i] * (double)details->count - 1e-9))
            details->percentiles[pass->metric][i] = value;
    if (details->rank == details->count)
        details->rank = details->count = 0;
}

static bool visit(const struct record *record, void *context, GError **error)
{
    const struct pass *pass = context;
    struct group *group = summary_group_of(pass->summary, record, error);
    if (!group)
        return false;
    double value = value_of(record, &METRICS[pass->metric]);
    meet(details_of(group), pass, value);
    meet(details_of(&pass->summary->total), pass, value);
    return true;
}

bool details_find_percentiles(struct summary *summary, struct store *store,
                              const struct query *query, enum metric metric, GError **error)
{
    const struct definition *definition = &METRICS[metric];
    const char *field = record_fields[definition->field].name,
               *per = record_fields[definition->per].name;
    struct query *runs = query_copy(query);
    runs->wanted[definition->field] = runs->wanted[definition->per] =
        runs->wanted[FIELD_threads_per_core] = true;
    g_string_append_printf(runs->conditions, " AND %s IS NOT NULL AND %s > 0 AND notes & %d = 0",
                           field, per, NOTE_NEVER_STARTED);
    g_string_append_printf(runs->order, "1.0 * %s / %s%s, ", field, per,
                           definition->per == FIELD_cpus ? " * coalesce(threads_per_core, 1)" : "");

    runs->in_any_order = true;
    bool found = store_scan(store, runs, visit, &(struct pass){summary, metric, true}, error);
    runs->in_any_order = false;
    found = found && store_scan(store, runs, visit, &(struct pass){summary, metric, false}, error);
    query_destroy(runs);
    return found;
}
