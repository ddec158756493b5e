/* jobeff report: totals by keys. */
#include "reader/commands.h"
#include "reader/html/page.h"
#include "reader/report/metrics.h"
#include "reader/report/period.h"
#include "reader/source.h"

static void print_total(const struct plan *plan, const struct summary *summary,
                        struct output *output)
{
    struct report_row total = row_of(&summary->total);
    bool for_people = plan->format == FORMAT_TABLE || plan->format == FORMAT_PARSABLE;
    for (guint i = 0; for_people && i < plan->keys->len; i++)
        total.labels[row_field_key(plan->keys->pdata[i])] = i == 0 ? "TOTAL" : "";
    output_row(output, &total);
}

static bool print_rows(const struct plan *plan, const struct options *options, struct store *store,
                       GError **error)
{
    struct summary *summary = plan_run(plan, store, plan->by, error);
    if (!summary)
        return false;
    if (summary->compared && plan->format == FORMAT_TABLE)
        print_remark("the period before is %s to %s",
                     human_time(window_before(plan->window).start).text,
                     human_time(plan->window.start).text);
    struct output *output = output_create(plan->format, plan->columns, !options->no_header);
    for (guint i = 0; plan->keys->len > 0 && i < MIN(summary->groups->len, plan->limit); i++) {
        struct report_row row = row_of(summary->groups->pdata[i]);
        if (!output_row(output, &row))
            break;
    }
    if (plan->keys->len == 0 || options->total ||
        (plan->format == FORMAT_TABLE && !options->no_header))
        print_total(plan, summary, output);
    output_finish(output);
    summary_destroy(summary);
    return true;
}

bool command_report(const struct options *options, GError **error)
{
    if (options->help_format) {
        field_set_print(&row_field_set);
        return true;
    }
    struct plan plan;
    struct source source = {0};
    if (plan_make(&plan, options, error) && source_open(&source, options, error)) {
        if (options->html)
            page_print(&plan, options, source.store, error);
        else if (options->prometheus)
            metrics_print(&plan, source.store, error);
        else
            print_rows(&plan, options, source.store, error);
    }
    plan_clear(&plan);
    return source_close(&source, error);
}
