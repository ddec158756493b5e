/* jobeff list: one row per run. */
#include "reader/commands.h"
#include "reader/field_set.h"
#include "reader/filter.h"
#include "reader/output.h"
#include "reader/source.h"

#include <string.h>

#define USUAL_COLUMNS \
    "id,user,state,elapsed_seconds,cpus,cpu_efficiency,memory_efficiency,time_efficiency,name"

static bool apply_sort(const char *names, struct query *query, GError **error)
{
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(struct sort_key));
    if (!field_set_read_sort(&record_field_set, names, keys, error))
        return false;
    for (guint i = 0; i < keys->len; i++) {
        const struct sort_key *key = &g_array_index(keys, struct sort_key, i);
        query_sort_by(query, key->field, key->descending);
    }
    return true;
}

static bool plan(const struct options *options, enum format format, struct query *query,
                 GPtrArray *columns, GError **error)
{
    const char *usual = format == FORMAT_JSON || format == FORMAT_CSV ? "all" : USUAL_COLUMNS;
    if (!field_set_select(&record_field_set, options->format ? options->format : usual, usual,
                          columns, error))
        return false;
    memset(query->wanted, 0, sizeof query->wanted);
    for (guint i = 0; i < columns->len; i++)
        query->wanted[(const struct field *)columns->pdata[i] - record_fields] = true;
    return filter_apply(options, query, error) &&
           (!options->sort || apply_sort(options->sort, query, error)) &&
           options_number("limit", options->limit, 1, INT32_MAX, &query->limit, error);
}

struct listing {
    struct output *output;
    int64_t rows;
};

static bool print_record(const struct record *record, void *context, G_GNUC_UNUSED GError **error)
{
    struct listing *listing = context;
    listing->rows++;
    return output_row(listing->output, record);
}

bool command_list(const struct options *options, GError **error)
{
    if (options->help_format) {
        field_set_print(&record_field_set);
        return true;
    }
    enum format format;
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    struct query *query = query_create();
    struct source source = {0};
    if (output_choose_format(options, &format, error) &&
        plan(options, format, query, columns, error) && source_open(&source, options, error)) {
        struct listing listing = {output_create(format, columns, !options->no_header), 0};
        bool scanned = store_scan(source.store, query, print_record, &listing, error);
        output_finish(listing.output);
        if (scanned && listing.rows == 0 && (options->jobs || options->operand_count > 0))
            fail_as(error, ERROR_NOT_FOUND, "no such job has a record that matches");
    }
    query_destroy(query);
    return source_close(&source, error);
}
