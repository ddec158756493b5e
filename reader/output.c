#include "reader/output.h"

#include "common/json.h"
#include "reader/delimited.h"
#include "reader/table.h"

#include <stdio.h>

#define FLUSH_BYTES 65536

struct output {
    enum format format;
    const struct field *const *columns;
    size_t count;
    struct table *table;
    GString *pending;
};

bool output_choose_format(const struct options *options, enum format *format, GError **error)
{
    *format = options->json       ? FORMAT_JSON
              : options->csv      ? FORMAT_CSV
              : options->parsable ? FORMAT_PARSABLE
                                  : FORMAT_TABLE;
    return !!options->json + !!options->csv + !!options->parsable + !!options->html +
                   !!options->prometheus <=
               1 ||
           fail_as(error, ERROR_USAGE, "choose one output format");
}

struct output *output_create(enum format format, const GPtrArray *columns, bool header)
{
    struct output *output = g_new(struct output, 1);
    *output = (struct output){format, (const struct field *const *)columns->pdata, columns->len,
                              NULL, g_string_new(NULL)};
    if (format == FORMAT_TABLE)
        output->table = table_create(output->columns, output->count, header);
    else if (format != FORMAT_JSON && header)
        append_delimited_header(output->pending, output->columns, output->count,
                                format == FORMAT_CSV ? ',' : '|');
    return output;
}

static void flush(struct output *output)
{
    fwrite(output->pending->str, 1, output->pending->len, stdout);
    g_string_truncate(output->pending, 0);
}

bool output_row(struct output *output, const void *row)
{
    if (output->table)
        table_add(output->table, row);
    else if (output->format == FORMAT_CSV)
        append_csv_row(output->pending, output->columns, output->count, row);
    else if (output->format == FORMAT_PARSABLE)
        append_parsable_row(output->pending, output->columns, output->count, row);
    else
        json_append_object(output->pending, output->columns, output->count, row);
    if (output->pending->len >= FLUSH_BYTES)
        flush(output);
    return !ferror(stdout);
}

void output_finish(struct output *output)
{
    if (output->table)
        table_finish(output->table);
    flush(output);
    g_string_free(output->pending, true);
    g_free(output);
}
