/* Files into a store, as the command line describes them. */
#pragma once

#include "common/store/store.h"
#include "reader/options.h"

struct import_totals {
    int64_t outcomes[PUT_OUTCOME_COUNT];
    int64_t unfinished_jobs, bad_rows, without_end;
};

/* A path of - is standard input. Stops at the first file that cannot be read as a whole. */
bool file_import(struct store *store, const struct options *options, char **paths, size_t count,
                 struct import_totals *totals, GError **error);

bool import_had_no_bad_rows(int64_t bad_rows, GError **error);
