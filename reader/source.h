/* Where the records come from. Whatever it is, it is read as a store. */
#pragma once

#include "common/store/query.h"
#include "reader/options.h"

struct source {
    struct store *store;
    bool is_file; /* loaded into a temporary store */
    int64_t bad_rows;
};

/* --store, else $JOBEFF_STORE, else the configured store. Free with g_free. */
char *source_location(const struct options *options, bool despite_bad_settings, GError **error);

bool source_open(struct source *source, const struct options *options, GError **error);

/* For a command that changes the store, which must then be a directory or a URL. */
struct store *source_open_to_write(const struct options *options, bool may_create, GError **error);

/* Passes on any earlier error. Without one, fails if a file had rows that could not be read. */
bool source_close(struct source *source, GError **error);
