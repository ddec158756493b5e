/* Records from a file: sacct's text or JSON, or jobeff's own log, plain or gzipped. */
#pragma once

#include "common/import/input.h"
#include "common/run.h"
#include "common/store/store.h"

struct import {
    /* What the file cannot say. */
    const char *cluster; /* for runs that name none */
    int64_t threads_per_core;
    struct site site;
    const char *columns; /* of a file with no header */

    /* The record lasts for the call. */
    bool (*take)(void *context, const struct record *record, enum origin origin, GError **error);
    void (*complain)(void *context, int64_t line, const char *reason);
    void *context;

    int64_t unfinished_jobs, bad_rows, stray_steps;
};

/* Fails if the file as a whole cannot be read. A bad row is only complained of, and counted. */
bool import_file(struct import *import, struct input *input, GError **error);

/* For the readers of each format. */
bool import_sacct_text(struct import *import, struct input *input, GError **error);
bool import_sacct_json(struct import *import, struct input *input, GError **error);
bool import_log(struct import *import, struct input *input, GError **error);
bool import_record(struct import *import, const struct record *record, enum origin origin,
                   int64_t line, GError **error);
bool import_run(struct import *import, struct run *run, const struct site *site, int64_t line,
                GError **error);
void import_refuse_row(struct import *import, int64_t line, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
