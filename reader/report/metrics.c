#include "reader/report/metrics.h"

#include "reader/prometheus.h"

#define USUAL_ROWS 50
#define MOST_ROWS 1000
#define OTHERS_LABEL "(other)"

#define GIB_HOUR (HOUR * 0x1p30)

#define IN(name) offsetof(struct report_row, name)
#define USE_OF(name, unit, scale, noun) \
    {"report_held_" name, "Held: " noun ".", IN(unit##_hours), scale}, \
        {"report_used_" name, "Used, by measured runs: " noun ".", IN(used_##unit##_hours), \
         scale}, \
        {"report_idle_" name, "Idle for certain: " noun ".", IN(idle_##unit##_hours), scale}, \
    { \
        "report_uncertain_" name, "Idle by figures that may be too low: " noun ".", \
            IN(uncertain_##unit##_hours), scale \
    }

/* In base units, as Prometheus has it. A scale of 0 marks a count. */
static const struct gauge {
    const char *name, *help;
    size_t offset;
    double scale;
} GAUGES[] = {
    {"report_runs", "Runs that ended in the window.", IN(jobs), 0},
    {"report_short_runs", "Runs of under a minute.", IN(short_jobs), 0},
    USE_OF("core_seconds", core, HOUR, "physical cores times seconds"),
    USE_OF("node_seconds", node, HOUR, "nodes times seconds"),
    USE_OF("gpu_seconds", gpu, HOUR, "GPUs times seconds"),
    USE_OF("memory_byte_seconds", gib, GIB_HOUR, "bytes times seconds"),
    {"report_cpu_efficiency_ratio", "CPU time used over held.", IN(cpu_efficiency), 1},
    {"report_core_efficiency_ratio", "Core time used over held.", IN(core_efficiency), 1},
    {"report_memory_efficiency_ratio", "Peak memory over held.", IN(memory_efficiency), 1},
    {"report_gpu_utilization_ratio", "GPU time used over held, at best.", IN(gpu_utilization), 1},
    {"report_core_measured_ratio", "Share of the core time that was measured.", IN(core_measured),
     1},
    {"report_oom_core_seconds", "Core time of runs that ran out of memory.", IN(oom_core_hours),
     HOUR},
    {"report_timeout_core_seconds", "Core time of runs that ran out of time.",
     IN(timeout_core_hours), HOUR},
    {"report_failed_core_seconds", "Core time of runs that failed.", IN(failed_core_hours), HOUR},
    {"report_requeued_core_seconds", "Core time of runs that were requeued.",
     IN(requeued_core_hours), HOUR},
    {"report_mean_wait_seconds", "Mean time from eligible to start.", IN(mean_wait_seconds), 0},
    {"report_energy_joules", "Energy used.", IN(energy_kwh), 3.6e6},
};

/* Rows past the limit become one, so that the series still add up to the total. */
static void fold_others(const struct plan *plan, GPtrArray *groups, guint kept)
{
    if (groups->len <= kept)
        return;
    struct group *others = groups->pdata[kept];
    for (guint i = kept + 1; i < groups->len; i++)
        totals_add(&others->totals, &((struct group *)groups->pdata[i])->totals, 1);
    g_ptr_array_set_size(groups, (gint)kept + 1);
    for (int key = 0; key < KEY_COUNT; key++)
        others->labels[key] = plan->by[key] ? OTHERS_LABEL : NULL;
}

static void print_gauge(const struct gauge *gauge, const GPtrArray *groups)
{
    prometheus_describe(gauge->name, gauge->help);
    for (guint i = 0; i < groups->len; i++) {
        struct report_row row = row_of(groups->pdata[i]);
        double value = gauge->scale > 0
                           ? G_STRUCT_MEMBER(double, &row, gauge->offset) * gauge->scale
                           : as_real(G_STRUCT_MEMBER(int64_t, &row, gauge->offset));
        g_autoptr(GString) labels = g_string_new(NULL);
        for (int key = 0; key < KEY_COUNT; key++)
            if (row.labels[key])
                prometheus_append_label(labels, row_field_set.fields[key].name, row.labels[key]);
        if (!isnan(value))
            prometheus_sample(gauge->name, labels->str, value);
    }
}

bool metrics_print(const struct plan *plan, struct store *store, GError **error)
{
    if (summary_has_period(plan->by) || plan->by[KEY_name])
        return fail_as(error, ERROR_USAGE,
                       "--prometheus cannot go by name, day, week or month: each would make new "
                       "series for ever");
    if (plan->limit > MOST_ROWS && plan->limit != INT64_MAX)
        return fail_as(error, ERROR_USAGE, "--prometheus takes a --limit of at most %d", MOST_ROWS);
    struct summary *summary = plan_run(plan, store, plan->by, error);
    if (!summary)
        return false;
    fold_others(plan, summary->groups, plan->limit == INT64_MAX ? USUAL_ROWS : (guint)plan->limit);
    for (size_t i = 0; i < G_N_ELEMENTS(GAUGES); i++)
        print_gauge(&GAUGES[i], summary->groups);
    summary_destroy(summary);
    return true;
}
