/* Adds rows to the table of runs, several in a statement. */
#pragma once

#include "common/store/database.h"

#define ROWS_PER_INSERT 16

/* Runs that count as stored, but are not yet in the table. Starts zeroed. */
struct inserts {
    int count;
    struct new_row {
        const struct record *record;
        struct job_id id;
        enum origin origin;
        bool logged;
        int64_t run;
    } rows[ROWS_PER_INSERT];
};

/* The record must last until the next inserts_flush. */
bool inserts_add(struct store *store, struct inserts *inserts, const struct record *record,
                 enum origin origin, bool logged, GError **error);

bool inserts_flush(struct store *store, struct inserts *inserts, GError **error);

/* Whether looking this run up could find one of them. */
bool inserts_may_have(const struct inserts *inserts, const struct record *record);
