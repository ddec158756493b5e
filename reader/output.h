/* Rows on standard output, in any format. A row is any struct that its columns describe. */
#pragma once

#include "common/record.h"
#include "reader/options.h"

enum format { FORMAT_TABLE, FORMAT_PARSABLE, FORMAT_CSV, FORMAT_JSON };

bool output_choose_format(const struct options *options, enum format *format, GError **error);

struct output;

/* The columns, of const struct field *, must outlast the output. */
struct output *output_create(enum format format, const GPtrArray *columns, bool header);

/* False once standard output has failed. */
bool output_row(struct output *output, const void *row);

/* Prints what is left, and frees the output. */
void output_finish(struct output *output);
