/* Whole rows of the table of runs, in memory. */
#pragma once

#include "common/store/database.h"

#define ROW_COLUMN(name, kind, help) "\"" #name "\","
#define SELECT_ROWS "SELECT " RECORD_FIELDS(ROW_COLUMN) " origin, run FROM jobs "

struct rows {
    GArray *records, *origins, *numbers;
    GStringChunk *texts;
};

struct rows rows_create(void);
void rows_clear(struct rows *rows);
#define AUTO_ROWS __attribute__((cleanup(rows_clear))) struct rows

/* Runs and ends a statement that starts with SELECT_ROWS. Stops early if the rows are very large.
 */
bool rows_load(struct rows *rows, struct statement *statement, GError **error);

bool rows_delete(struct store *store, const int64_t *numbers, size_t count, GError **error);
