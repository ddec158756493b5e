/* SQLite, for the store's own files. */
#pragma once

#include "common/store/query.h"
#include "common/totals.h"

#include <sqlite3.h>

/* No stored id is above these. They hold for one transaction, which keeps other writers out. */
struct highest_ids {
    bool loaded;
    int64_t base, part, raw, run;
};

struct store {
    sqlite3 *database;
    char *directory;
    char *path;
    int64_t format; /* 0 while it has no tables */
    int64_t last_row_at_open;
    struct highest_ids highest;
    GHashTable *rollup_changes;
    struct known_groups *known_groups;
    const char *noted_cluster; /* interned */
    GHashTable *statements;    /* by the address of their SQL */
};

/* Sets *error from the database's last failure, and returns false. */
bool database_fail(struct store *store, GError **error);

bool database_execute(struct store *store, const char *sql, GError **error);

/* A statement kept for the store's life, ready to bind. `sql` must stay at its address. */
sqlite3_stmt *database_statement(struct store *store, const char *sql, GError **error);

/* Runs a statement that returns no rows. */
bool database_finish(struct store *store, sqlite3_stmt *statement, GError **error);

/* Runs a statement for the integer in its first row: UNKNOWN for no row, or for NULL. */
bool database_integer(struct store *store, sqlite3_stmt *statement, int64_t *value, GError **error);

/* The same, for SQL without parameters. */
bool database_ask(struct store *store, const char *sql, int64_t *value, GError **error);

void database_bind_integer(sqlite3_stmt *statement, int position, int64_t value);
void database_bind_field(sqlite3_stmt *statement, int position, const struct record *record,
                         const struct field *field);

/* A text lasts until the statement's next step. */
void database_read_field(sqlite3_stmt *statement, int column, struct record *record,
                         const struct field *field);

/* A statement with the query's values bound, for the caller to finalize. */
sqlite3_stmt *database_prepare_query(struct store *store, const char *sql,
                                     const struct query *query, GError **error);
