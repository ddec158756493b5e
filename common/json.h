/* Records as JSON Lines. Appended straight to a buffer, since exports run to millions of rows. */
#pragma once

#include "common/record.h"

void append_integer(GString *out, int64_t value);

/* Plain decimals, at most six of them, in any locale. */
void append_real(GString *out, double value);

void json_append_string(GString *out, const char *text);

/* These fields of a row, and a newline. */
void json_append_object(GString *out, const struct field *const *fields, size_t count,
                        const void *row);

/* The whole record and a newline: one line of the log. */
void json_append_record(GString *out, const struct record *record);
