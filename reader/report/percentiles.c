/* Exact percentiles, by nearest rank. */
#include "common/formulas.h"
#include "reader/distribution.h"
#include "reader/report/details.h"

/* The runs are read again for the metrics that do not fit in this at once. */
#define MOST_VALUES ((128 << 20) / sizeof(double))

static const double SHARES[PERCENTILE_COUNT] = {[MEDIAN] = 0.5, [P95] = 0.95};

static const enum field_id FIELDS[METRIC_COUNT] = {
    [OF_WAIT] = FIELD_wait_seconds,
    [OF_ELAPSED] = FIELD_elapsed_seconds,
    [OF_CORE_EFFICIENCY] = FIELD_core_efficiency,
    [OF_MEMORY_EFFICIENCY] = FIELD_memory_efficiency,
    [OF_TIME_EFFICIENCY] = FIELD_time_efficiency,
    [OF_MEMORY_PER_CORE] = FIELD_memory_peak_bytes,
    [OF_MEMORY_PER_GPU] = FIELD_gpu_memory_peak_bytes,
};

/* Each metric has a value for every run, and in those each group has a stretch of its own. */
struct pass {
    struct summary *summary;
    double *values[METRIC_COUNT]; /* NULL for a metric of another pass */
};

static double value_of(const struct record *record, enum metric metric)
{
    double per = metric == OF_MEMORY_PER_CORE  ? record_cores(record)
                 : metric == OF_MEMORY_PER_GPU ? as_real(record->gpus)
                                               : 1;
    return per > 0 && !(record->notes & NOTE_NEVER_STARTED)
               ? field_as_real(record, &record_fields[FIELDS[metric]]) / per
               : NAN;
}

static bool collect(const struct record *record, void *context, GError **error)
{
    const struct pass *pass = context;
    struct group *group = summary_group_of(pass->summary, record, error);
    if (!group)
        return false;
    struct details *details = details_of(group);
    if (details->count == group->totals.runs)
        return fail(error, "the store's runs and rollups disagree: was it changed with SQL?");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (pass->values[metric])
            pass->values[metric][details->first + details->count] = value_of(record, metric);
    details->count++;
    return true;
}

/* Hoare's selection, which unlike qsort needs no second array. */
static double nth_smallest(double *values, int64_t count, int64_t n)
{
    for (int64_t low = 0, high = count - 1; low < high;) {
        double pivot = values[g_random_int_range(0, (int32_t)MIN(high - low, INT32_MAX)) + low];
        int64_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                double moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        low = right < n ? left : low;
        high = n < left ? right : high;
    }
    return values[n];
}

static void pick(double *values, int64_t count, double *percentiles)
{
    for (int i = 0; count > 0 && i < PERCENTILE_COUNT; i++)
        percentiles[i] = nth_smallest(values, count, nearest_rank(SHARES[i], count));
}

/* Moves the known values to the front, group by group, which leaves the total's together too. */
static void pick_all(struct summary *summary, enum metric metric, double *values)
{
    int64_t kept = 0;
    for (guint g = 0; g < summary->groups->len; g++) {
        struct details *details = details_of(summary->groups->pdata[g]);
        int64_t first = kept;
        for (int64_t i = details->first; i < details->first + details->count; i++)
            if (!isnan(values[i]))
                values[kept++] = values[i];
        pick(values + first, kept - first, details->percentiles[metric]);
    }
    pick(values, kept, details_of(&summary->total)->percentiles[metric]);
}

static bool run_pass(struct pass *pass, struct store *store, const struct query *query,
                     GError **error)
{
    int64_t first = 0;
    for (guint g = 0; g < pass->summary->groups->len; g++) {
        struct group *group = pass->summary->groups->pdata[g];
        details_of(group)->first = first;
        details_of(group)->count = 0;
        first += group->totals.runs;
    }
    bool read = store_scan(store, query, collect, pass, error);
    for (enum metric metric = 0; read && metric < METRIC_COUNT; metric++)
        if (pass->values[metric])
            pick_all(pass->summary, metric, pass->values[metric]);
    return read;
}

bool details_find_percentiles(struct summary *summary, struct store *store,
                              const struct query *query, unsigned metrics, GError **error)
{
    size_t runs = (size_t)summary->total.totals.runs + 1;
    struct query *reading = query_copy(query);
    reading->in_any_order = true;
    reading->wanted[FIELD_notes] = reading->wanted[FIELD_cpus] =
        reading->wanted[FIELD_threads_per_core] = reading->wanted[FIELD_gpus] = true;
    size_t at_once = CLAMP(MOST_VALUES / runs, 1, METRIC_COUNT);
    double *room = metrics ? g_new(double, at_once *runs) : NULL;
    for (enum metric metric = 0; metrics >> metric && !*error;) {
        struct pass pass = {.summary = summary};
        for (size_t taken = 0; taken < at_once && metric < METRIC_COUNT; metric++) {
            if (metrics >> metric & 1) {
                reading->wanted[FIELDS[metric]] = true;
                pass.values[metric] = room + runs * taken++;
            }
        }
        run_pass(&pass, store, reading, error);
    }
    g_free(room);
    query_destroy(reading);
    return !*error;
}
