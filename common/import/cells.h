/* Cuts a row's text into its columns. sacct quotes nothing; a spreadsheet does. */
#pragma once

#include "common/import/layout.h"

struct cells;

struct cells *cells_create(void);
void cells_destroy(struct cells *cells);

enum fit { FITS, TOO_SHORT, DOES_NOT_FIT };

/* The row's texts last until the next call. */
enum fit cells_read(struct cells *cells, const struct layout *layout, const char *text,
                    size_t length, struct row *row);

/* Why the last text did not fit. */
const char *cells_complaint(const struct cells *cells);

/* Whether the last text, though it did not fit, had a job id where one belongs. */
bool cells_find_id(const struct cells *cells, const struct layout *layout, struct row *row);
