/* Which columns a file has, and what stands between them. */
#pragma once

#include "common/error.h"
#include "common/import/columns.h"

#define MOST_COLUMNS 256

struct layout {
    const struct column *columns[MOST_COLUMNS]; /* NULL where jobeff does not know the name */
    size_t count;
    char delimiter[8]; /* empty until known */
    bool trailing_delimiter;
    bool quoting; /* it may have been through a spreadsheet */
    bool has_usage;
};

/* False with no error if the line is not a header. */
bool layout_from_header(struct layout *layout, const char *line, GError **error);

/* From names with commas between. */
bool layout_from_names(struct layout *layout, const char *names, GError **error);

/* For a file with no header: takes the delimiter that gives this row enough fields. */
void layout_find_delimiter(struct layout *layout, const char *line);
