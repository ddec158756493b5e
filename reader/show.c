/* jobeff show: jobs in words. */
#include "reader/commands.h"
#include "reader/filter.h"
#include "reader/human.h"
#include "reader/live.h"
#include "reader/show_job.h"
#include "reader/source.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct show {
    const struct options *options;
    struct source source;
    GError *no_store; /* why not, if there is none to read */
    struct live live;
    struct adviser adviser;
    GArray *runs;
    GStringChunk *texts;
    size_t shown, missing;
};

static bool keep_record(const struct record *record, void *context, G_GNUC_UNUSED GError **error)
{
    struct show *show = context;
    struct record kept = *record;
    record_keep_texts(&kept, show->texts);
    g_array_append_val(show->runs, kept);
    return true;
}

static bool read_store(struct show *show, const struct job_id *id, GError **error)
{
    struct query *query = query_create();
    query_require_ids(query, id, 1);
    filter_by_cluster(show->options, query);
    query_sort_by(query, &record_fields[FIELD_cluster], false);
    query_sort_by(query, &record_fields[FIELD_user], false);
    bool read = store_scan(show->source.store, query, keep_record, show, error);
    query_destroy(query);
    return read;
}

static struct words name_of(const struct job_id *id)
{
    if (id->part == RANGE_PART)
        return words("%" PRId64 "_*", id->base);
    return id->separator ? words("%" PRId64 "%c%" PRId64, id->base, id->separator, id->part)
                         : words("%" PRId64, id->base);
}

/* With a store to read, failing to reach slurmdbd only leaves the job not found. */
static bool ask_slurmdbd(struct show *show, const struct job_id *id, GError **error)
{
    const char *clusters = show->options->clusters;
    const char *cluster =
        clusters && !strchr(clusters, ',') && strcmp(clusters, "all") != 0 ? clusters : NULL;
    g_autoptr(GError) unreachable = NULL;
    if (!live_fetch(&show->live, cluster, id, show->runs, show->texts, &unreachable)) {
        if (show->no_store)
            return fail(error, "%s, and %s", show->no_store->message, unreachable->message);
        print_remark("%s", unreachable->message);
    } else if (show->runs->len > 0 && show->no_store) {
        print_remark("%s; job %s is from slurmdbd", show->no_store->message, name_of(id).text);
    } else if (show->runs->len > 0) {
        print_remark("job %s is not in the store; this is from slurmdbd", name_of(id).text);
    }
    return true;
}

static bool show_id(struct show *show, const struct job_id *id, GError **error)
{
    g_array_set_size(show->runs, 0);
    g_string_chunk_clear(show->texts);
    if (show->source.store && !read_store(show, id, error))
        return false;
    if (show->runs->len == 0 && !show->source.is_file && !ask_slurmdbd(show, id, error))
        return false;
    if (show->runs->len == 0) {
        print_remark("job %s was not found", name_of(id).text);
        show->missing++;
        return true;
    }
    if (show->shown++)
        putchar('\n');
    show_jobs((struct record *)show->runs->data, show->runs->len, id, &show->adviser);
    return true;
}

bool command_show(const struct options *options, GError **error)
{
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(struct job_id));
    if (!filter_ids(options, ids, error))
        return false;
    if (ids->len == 0)
        return fail_as(error, ERROR_USAGE, "a job id is needed");
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(struct record));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    struct show show = {.options = options, .runs = runs, .texts = texts};
    if (!source_open(&show.source, options, error) && (*error)->code == ERROR_NO_STORE)
        show.no_store = g_steal_pointer(error);
    if (!*error)
        adviser_open(&show.adviser, show.source.store, error);
    for (guint i = 0; !*error && i < ids->len; i++)
        show_id(&show, &g_array_index(ids, struct job_id, i), error);
    if (!*error && show.missing > 0)
        fail_as(error, ERROR_NOT_FOUND, "%s", "");
    adviser_close(&show.adviser);
    live_close(&show.live);
    g_clear_error(&show.no_store);
    return source_close(&show.source, error);
}
