/* CSV and -P. In both, an unknown value is empty. */
#pragma once

#include "common/record.h"

void append_delimited_header(GString *out, const struct field *const *columns, size_t count,
                             char delimiter);

/* Plain numbers. A text that a spreadsheet would take for a formula gets a leading apostrophe. */
void append_csv_row(GString *out, const struct field *const *columns, size_t count,
                    const void *row);

/* Values as in the table. A | in a text is spelt \x7c. */
void append_parsable_row(GString *out, const struct field *const *columns, size_t count,
                         const void *row);
