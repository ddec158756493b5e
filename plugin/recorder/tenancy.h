/* The recorder's hold on its store: the lock and the open database. */
#pragma once

#include "common/store/store.h"

#include <sys/stat.h>

struct tenancy {
    const char *directory;
    int64_t since; /* where a new store starts recording */
    int lock;
    struct store *store;
    int64_t locked_out_since;
    GError *unusable; /* stands until the database file changes from how it was then */
    struct stat unusable_file;
};

/* False with no error: another recorder has the store, and is expected to leave. */
bool tenancy_open(struct tenancy *tenancy, GError **error);

/* Closes the database after a failure, so that the next try finds it as it then is. */
void tenancy_close(struct tenancy *tenancy, const GError *cause);
