/* jobeff show: jobs in words. */
#include "reader/commands.h"
#include "reader/show_run.h"
#include "reader/source.h"

#include <stdio.h>

static bool show_record(const struct record *record, void *shown, G_GNUC_UNUSED GError **error)
{
    if ((*(size_t *)shown)++)
        putchar('\n');
    show_run(record);
    return true;
}

static bool show_job(struct store *store, const char *text, size_t *shown, GError **error)
{
    struct job_id id;
    const char *rest = job_id_parse(text, &id);
    if (!rest || *rest)
        return fail_as(error, ERROR_USAGE, "'%s' is not a job id such as 7, 7_3 or 7+1", text);
    struct query *query = query_create();
    query_require_ids(query, &id, 1);
    size_t before = *shown;
    bool scanned = store_scan(store, query, show_record, shown, error);
    query_destroy(query);
    return scanned &&
           (*shown > before || fail_as(error, ERROR_NOT_FOUND, "job %s has no record", text));
}

bool command_show(const struct options *options, GError **error)
{
    if (options->operand_count == 0)
        return fail_as(error, ERROR_USAGE, "a job id is needed");
    struct store *store = source_open(options, error);
    size_t shown = 0;
    for (int i = 0; !*error && i < options->operand_count; i++)
        show_job(store, options->operands[i], &shown, error);
    store_close(store);
    return !*error;
}
