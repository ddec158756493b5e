#include "reader/html/page.h"

#include "common/json.h"
#include "reader/advice/wording.h"
#include "reader/html/assets.h"
#include "reader/html/content.h"

#include <stdio.h>
#include <string.h>

#define USUAL_TABLE_ROWS 100
#define DASH "\xe2\x80\x93"

#define IN(name) offsetof(struct report_row, name)

/* Fields as the page titles them. */
static const struct field COLUMNS[] = {
    {"Jobs", KIND_NUMBER, IN(jobs), NULL},
    {"Core-hours", KIND_REAL, IN(core_hours), NULL},
    {"Cores used", KIND_RATIO, IN(core_efficiency), NULL},
    {"Idle core-hours", KIND_REAL, IN(idle_core_hours), NULL},
    {"Memory used", KIND_RATIO, IN(memory_efficiency), NULL},
    {"GPU-hours", KIND_REAL, IN(gpu_hours), NULL},
    {"Peak GPU use", KIND_RATIO, IN(gpu_utilization), NULL},
};

/* Every text from a record or the command line goes through here. */
static void print_element(const char *tag, const char *text)
{
    g_autoptr(GString) safe = g_string_new(NULL);
    append_safe_text(safe, text);
    g_autofree char *escaped = g_markup_escape_text(safe->str, -1);
    printf("<%s>%s</%s>", tag, escaped, tag);
}

static struct words figure(double value, enum field_kind kind)
{
    if (isnan(value))
        return words(DASH);
    if (kind == KIND_RATIO)
        return words("%.0f%%", 100 * value);
    g_autoptr(GString) text = g_string_new(
        words("%.*f", kind == KIND_REAL && value > 0 && value < 10 ? 1 : 0, value).text);
    for (gssize at = (gssize)strcspn(text->str, ".") - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return words("%s", text->str);
}

static void print_heading(const struct content *content, const struct options *options)
{
    const char *filters[][2] = {{"account", options->accounts},
                                {"user", options->users},
                                {"partition", options->partitions},
                                {"QOS", options->qos},
                                {"cluster", options->clusters},
                                {"state", options->states},
                                {"job", options->jobs},
                                {"name", options->names},
                                {"where", options->where}};
    g_autoptr(GString) scope = g_string_new("Jobs");
    if (known(content->span.start))
        g_string_append_printf(scope, " that ended from %s to %s",
                               period_label(BY_DAY, content->span.start).text,
                               period_label(BY_DAY, content->span.end - 1).text);
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++)
        if (filters[i][1])
            g_string_append_printf(scope, "; %s %s", filters[i][0], filters[i][1]);
    puts("<header><h1>Job efficiency report</h1>");
    print_element("p", scope->str);
    puts("</header>");
}

static void print_headlines(const struct report_row *total)
{
    puts("<dl class=headlines>");
    for (const struct field *field = COLUMNS; field < COLUMNS + G_N_ELEMENTS(COLUMNS); field++)
        if (total->gpu_hours > 0 || !strstr(field->name, "GPU"))
            printf("<div><dt>%s</dt><dd>%s</dd></div>\n", field->name,
                   figure(field_as_real(total, field), field->kind).text);
    puts("</dl>");
}

static void print_charts(void)
{
    puts("<section><h2>Over time</h2><div class=charts>"
         "<figure id=hours><figcaption>Core-hours</figcaption></figure>"
         "<figure id=efficiency><figcaption>Share of what was held that was "
         "used</figcaption></figure>"
         "</div></section><section><h2>Jobs, by how much they used</h2><div class=charts>"
         "<figure class=spread><figcaption>Of their cores</figcaption></figure>"
         "<figure class=spread><figcaption>Of their memory</figcaption></figure>"
         "<figure class=spread><figcaption>Of their time limit</figcaption></figure>"
         "</div></section>");
}

static void print_findings(const struct content *content)
{
    puts("<section><h2>What to change</h2>");
    if (known(content->advice_start))
        printf("<p class=aside>From the jobs that ended since %s.</p>\n",
               human_time(content->advice_start).text);
    puts(content->advice->len ? "<ol class=findings>" : "<p>Nothing stands out.</p><ol>");
    for (guint i = 0; i < content->advice->len; i++) {
        const struct advice *advice = content->advice->pdata[i];
        g_autofree char *subject = advice_subject(advice), *options = advice_options(advice);
        fputs("<li>", stdout);
        print_element("h3", subject);
        for (guint f = 0; f < advice->findings->len; f++) {
            g_autofree char *sentence =
                finding_sentence(&g_array_index(advice->findings, struct finding, f));
            print_element("p", sentence);
        }
        if (*options) {
            g_auto(GStrv) caveats = advice_caveats(advice);
            g_autofree char *text = g_strjoinv(" ", caveats);
            printf("<pre>#SBATCH %s</pre>", options);
            print_element("small", text);
        }
        puts("</li>");
    }
    puts("</ol></section>");
}

static void print_row(const struct report_row *row, const struct summary *table, size_t columns)
{
    fputs("<tr>", stdout);
    for (int key = 0; key < KEY_COUNT; key++)
        if (table->by[key])
            print_element("th", row->labels[key] ? row->labels[key] : "All");
    for (const struct field *field = COLUMNS; field < COLUMNS + columns; field++) {
        double value = field_as_real(row, field);
        printf("<td data-value=\"%.9g\">%s</td>", isnan(value) ? -1 : value,
               figure(value, field->kind).text);
    }
    puts("</tr>");
}

static void print_table(const struct summary *table, int64_t limit)
{
    struct report_row total = row_of(&table->total);
    size_t columns = G_N_ELEMENTS(COLUMNS) - (total.gpu_hours > 0 ? 0 : 2);
    g_autoptr(GString) title = g_string_new(NULL);
    g_autoptr(GString) head = g_string_new(NULL);
    for (int key = 0; key < KEY_COUNT; key++) {
        if (table->by[key]) {
            g_string_append_printf(title, "%s%s", title->len ? " and " : "By ",
                                   row_field_set.fields[key].name);
            g_string_append_printf(head, "<th class=key><button>%s</button></th>",
                                   row_field_set.fields[key].name);
        }
    }
    for (size_t i = 0; i < columns; i++)
        g_string_append_printf(head, "<th><button>%s</button></th>", COLUMNS[i].name);
    printf("<section><h2>%s</h2>\n", title->str);
    if (table->groups->len > limit)
        printf("<p class=aside>The first %d of %u.</p>\n", (int)limit, table->groups->len);
    printf("<div class=scroll><table><thead><tr>%s</tr></thead><tbody>\n", head->str);
    for (guint i = 0; i < MIN(table->groups->len, limit); i++) {
        struct report_row row = row_of(table->groups->pdata[i]);
        print_row(&row, table, columns);
    }
    puts("</tbody><tfoot>");
    print_row(&total, table, columns);
    puts("</tfoot></table></div></section>");
}

static void print_gaps(const struct report_row *total)
{
    const struct {
        const char *what;
        double measured;
    } shares[] = {{"core-hours", total->core_measured},
                  {"memory held", total->gib_measured},
                  {"GPU-hours", total->gpu_measured}};
    puts("<section><h2>What was not measured</h2><ul>");
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++)
        if (!isnan(shares[i].measured))
            printf("<li>%.1f%% of the %s had no usage figure, and so no part in the shares "
                   "used.</li>\n",
                   100 * (1 - shares[i].measured), shares[i].what);
    if (total->uncertain_core_hours > 0)
        printf("<li>Another %s core-hours look idle, but their jobs' CPU time may have been lost. "
               "They are not counted as idle.</li>\n",
               figure(total->uncertain_core_hours, KIND_REAL).text);
    printf("<li>%s of the jobs never started, and %s ran for under a minute, when a memory peak is "
           "easily missed.</li>\n",
           figure((double)total->never_started_jobs, KIND_NUMBER).text,
           figure((double)total->short_jobs, KIND_NUMBER).text);
    puts("<li>Memory use is each job's peak, as is GPU use unless its nodes measured it, so the "
         "use over time was lower.</li></ul></section>");
}

/* From the first period with runs to the last, the empty ones between included. */
static void append_trend(GString *data, const struct content *content, const GPtrArray *fields)
{
    const GPtrArray *groups = content->trend->groups;
    const enum key key = KEY_day + content->period;
    guint next = groups->len > 0 &&
                 strcmp(((struct group *)groups->pdata[0])->labels[key], NO_VALUE_LABEL) == 0,
          first = next;
    for (int64_t time = content->span.start; next < groups->len && time < content->span.end;
         time = period_end(content->period, time)) {
        struct words label = period_label(content->period, time);
        struct group empty = {0};
        empty.labels[key] = label.text;
        bool has_runs = strcmp(((struct group *)groups->pdata[next])->labels[key], label.text) == 0;
        if (!has_runs && next == first)
            continue;
        struct report_row row = row_of(has_runs ? groups->pdata[next++] : &empty);
        json_append_object(data, (const struct field *const *)fields->pdata, fields->len, &row);
        g_string_append_c(data, ',');
    }
}

/* Only numbers and dates: nothing that a user wrote goes into the script. */
static void print_data(const struct content *content)
{
    enum period period = content->period;
    static const char *const names[] = {"day", "week", "month"};
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    g_autofree char *wanted = g_strconcat(names[period],
                                          ",core_hours,used_core_hours,idle_core_hours,core_"
                                          "efficiency,memory_efficiency,gpu_utilization",
                                          NULL);
    field_set_select(&row_field_set, wanted, "", fields, NULL);
    g_autoptr(GString) data = g_string_new("const trend = [\n");
    append_trend(data, content, fields);
    g_string_append_printf(data, "];\nconst period = \"%s\", spreads = [", names[period]);
    for (int spread = 0; spread < SPREAD_COUNT; spread++) {
        for (int bin = 0; bin < SPREAD_BINS; bin++) {
            g_string_append_c(data, bin ? ',' : '[');
            append_integer(data, content->trend->total.totals.spread[spread][bin]);
        }
        g_string_append(data, "],");
    }
    printf("%s];\n", data->str);
}

bool page_print(const struct plan *plan, const struct options *options, struct store *store,
                GError **error)
{
    struct content content;
    if (content_gather(&content, plan, store, error)) {
        struct report_row total = row_of(&content.trend->total);
        printf("<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8><meta name=viewport "
               "content=\"width=device-width,initial-scale=1\">\n"
               "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
               "'unsafe-inline'; script-src 'unsafe-inline'\">\n"
               "<title>Job efficiency report</title><style>\n%s\n%s</style></head><body><main>\n",
               asset_uplot_css, asset_page_css);
        print_heading(&content, options);
        print_headlines(&total);
        print_charts();
        print_findings(&content);
        for (guint i = 0; i < content.tables->len; i++)
            print_table(content.tables->pdata[i],
                        plan->limit == INT64_MAX ? USUAL_TABLE_ROWS : plan->limit);
        print_gaps(&total);
        printf("<footer>Made by jobeff " VERSION ". A core-hour is one physical core held for one "
               "hour.</footer></main>\n<script>\n/* uPlot:\n%s*/\n%s\n</script><script>\n",
               asset_uplot_licence, asset_uplot_js);
        print_data(&content);
        printf("%s</script></body></html>\n", asset_page_js);
    }
    content_clear(&content);
    return !*error;
}
