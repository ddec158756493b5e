/* jobeff advise: findings, and what to ask for instead. */
#include "reader/advice/search.h"
#include "reader/advice/wording.h"
#include "reader/commands.h"
#include "reader/field_set.h"
#include "reader/filter.h"
#include "reader/human.h"
#include "reader/output.h"
#include "reader/source.h"

#include <inttypes.h>
#include <stdio.h>

#define USUAL_LIMIT 20
#define HIGHEST_LIMIT 50000

/* clang-format off */
#define FINDING_FIELDS(X) \
    X(cluster, TEXT, advice->cluster, "cluster name") \
    X(user, TEXT, advice->user, "user name") \
    X(name, TEXT, advice->name, "job name") \
    X(id, TEXT, advice->latest_id, "the latest of the jobs") \
    X(jobs, NUMBER, advice->runs, "runs of that name") \
    X(finding, TEXT, finding_name(finding->kind)->code, "the kind of finding") \
    X(hours, REAL, finding->hours, "resource-hours wasted, lost or at risk") \
    X(unit, TEXT, finding_name(finding->kind)->unit, "what they are hours of") \
    X(score, REAL, finding->score, "the same in core-hours, by the weights in jobeff.conf") \
    X(evidence, TEXT, finding->evidence, "what the runs show") \
    X(sbatch, TEXT, *sbatch ? sbatch : NULL, "options that answer all the findings of that name") \
    X(saved_core_hours, REAL, advice->saved_core_hours, "core-hours that those options would have saved") \
    X(saved_gib_hours, REAL, advice->saved_gib_hours, "GiB-hours that they would have saved")
/* clang-format on */

struct finding_row {
#define X(name, kind, value, help) C_TYPE_##kind name;
    FINDING_FIELDS(X)
#undef X
};

#define X(name, kind, value, help) {#name, KIND_##kind, offsetof(struct finding_row, name), help},
static const struct field fields[] = {FINDING_FIELDS(X)};
#undef X
static const struct field_set finding_field_set = {fields, G_N_ELEMENTS(fields)};

static int by_score(const void *left, const void *right)
{
    const struct finding_row *a = left, *b = right;
    return (a->score < b->score) - (a->score > b->score);
}

static void print_rows(const GPtrArray *found, struct output *output)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct finding_row));
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < found->len; i++) {
        const struct advice *advice = found->pdata[i];
        char *sbatch = advice_options(advice);
        g_ptr_array_add(texts, sbatch);
        for (guint f = 0; f < advice->findings->len; f++) {
            const struct finding *finding = &g_array_index(advice->findings, struct finding, f);
#define X(name, kind, value, help) value,
            struct finding_row row = {FINDING_FIELDS(X)};
#undef X
            g_array_append_val(rows, row);
        }
    }
    g_array_sort(rows, by_score);
    for (guint i = 0;
         i < rows->len && output_row(output, &g_array_index(rows, struct finding_row, i)); i++)
        continue;
    output_finish(output);
}

static void print_text(const GPtrArray *found)
{
    for (guint i = 0; i < found->len; i++) {
        g_autofree char *subject = advice_subject(found->pdata[i]);
        if (i > 0)
            putchar('\n');
        print_line("%s", subject);
        advice_print(found->pdata[i], "  ");
    }
}

static bool search_and_print(const struct options *options, struct store *store,
                             const struct query *query, enum format format,
                             const GPtrArray *columns, GError **error)
{
    bool in_words = format == FORMAT_TABLE && !options->format;
    int64_t limit = in_words ? USUAL_LIMIT : HIGHEST_LIMIT, runs;
    if (!options_number("limit", options->limit, 1, HIGHEST_LIMIT, &limit, error))
        return false;
    g_autoptr(GPtrArray) found = advice_search(store, query, (size_t)limit + 1, &runs, error);
    if (!found)
        return false;
    if (runs == 0 && (options->jobs || options->operand_count > 0))
        return fail_as(error, ERROR_NOT_FOUND, "no such job has a record that matches");
    bool more = found->len > limit;
    g_ptr_array_set_size(found, (gint)MIN(found->len, limit));
    if (in_words)
        print_text(found);
    else
        print_rows(found, output_create(format, columns, !options->no_header));
    if (runs == 0)
        print_remark("nothing to advise: no run matches");
    else if (found->len == 0)
        print_remark("nothing to advise from %" PRId64
                     " run%s; short, unsuccessful or doubtful ones are no ground for a cut",
                     runs, plural(runs));
    else if (more && !options->limit)
        print_remark("these are the first %" PRId64 "; --limit shows more", limit);
    return true;
}

bool command_advise(const struct options *options, GError **error)
{
    if (options->help_format) {
        field_set_print(&finding_field_set);
        return true;
    }
    if (options->sort)
        return fail_as(error, ERROR_USAGE,
                       "findings are ranked by their score, and take no --sort");
    enum format format;
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    struct query *query = query_create();
    struct source source = {0};
    if (output_choose_format(options, &format, error) &&
        field_set_select(&finding_field_set, options->format ? options->format : "all", "all",
                         columns, error) &&
        filter_apply(options, query, error) && source_open(&source, options, error))
        search_and_print(options, source.store, query, format, columns, error);
    query_destroy(query);
    return source_close(&source, error);
}
