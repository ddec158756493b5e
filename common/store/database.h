/* The database under a store, whichever engine it is. SQL is written once, as SQLite takes it, and
 * kept to what PostgreSQL takes too once postgres/dialect.c has respelt it. */
#pragma once

#include "common/store/query.h"
#include "common/totals.h"

/* No stored id is above these. They hold for one transaction, which keeps other writers out. */
struct highest_ids {
    bool loaded;
    int64_t base, part, raw, run;
};

/* A NULL costs as much to insert as a value, so only the fields that some run has had are named. */
struct insert_columns {
    const struct field *fields[FIELD_COUNT]; /* those first */
    int count;
    const char *for_one, *for_many; /* interned SQL */
};

struct store {
    const struct engine *engine;
    void *connection; /* the engine's */
    GThreadPool *checkpointer;
    char *directory; /* NULL unless it is on disk here */
    char *name;      /* for messages: it has no password */
    int64_t format;  /* 0 while it has no tables */
    bool in_transaction;
    bool forgives_zones; /* a run whose times are a zone's offset out is taken for the stored one */
    int64_t last_row_at_open, last_row_at_pruning;
    struct insert_columns insert_columns;
    struct highest_ids highest;
    GHashTable *gpu_types; /* likewise for one transaction */
    GHashTable *rollup_changes;
    struct known_groups *known_groups;
    const char *noted_cluster; /* interned */
    GHashTable *statements;    /* by the address of their SQL */
};

/* The first member of an engine's own. */
struct statement {
    const struct engine *engine;
    struct store *store;
    int parameter_count;
    bool kept, failed;
};

/* A value is an int64_t, a double or a text's pointer, by its storage, and unknown is NULL.
 * Parameters count from 1 and columns from 0. */
struct engine {
    bool (*execute)(struct store *store, const char *sql, GError **error);
    struct statement *(*prepare)(struct store *store, const char *sql, bool kept, GError **error);
    void (*bind)(struct statement *statement, int position, enum storage storage,
                 const void *value);
    void (*bind_bytes)(struct statement *statement, int position, const void *bytes, size_t length);
    /* Whether there is a row. A failure also sets `failed`. */
    bool (*next)(struct statement *statement, GError **error);
    void (*read)(struct statement *statement, int column, enum storage storage, void *value);
    const uint8_t *(*read_bytes)(struct statement *statement, int column, size_t *length);
    void (*reset)(struct statement *statement);
    void (*finalize)(struct statement *statement);

    bool (*begin_writing)(struct store *store, GError **error);
    void (*roll_back)(struct store *store);
    bool (*set_format)(struct store *store, int format, GError **error);
    void (*close)(struct store *store);
    const char *begin_reading, *count_tables, *is_jobeffs, *get_format, *before_tables;
    bool is_remote; /* so every answer is a round trip */
};

static inline bool database_execute(struct store *store, const char *sql, GError **error)
{
    return store->engine->execute(store, sql, error);
}

/* A statement kept for the store's life, ready to bind. `sql` must stay at its address. */
struct statement *database_statement(struct store *store, const char *sql, GError **error);

/* One for a single use, with the query's values bound. Its rows are streamed, and until it ends
 * nothing else may be asked of a remote store. */
struct statement *database_prepare_query(struct store *store, const char *sql,
                                         const struct query *query, GError **error);

/* For SQL without parameters: as statement_integer. */
bool database_ask(struct store *store, const char *sql, int64_t *value, GError **error);

/* The rest take NULL for a statement that could not be prepared, and then do nothing or fail.
 * A text or bytes that are bound must last until the statement has run. */
void bind_integer(struct statement *statement, int position, int64_t value);
void bind_real(struct statement *statement, int position, double value);
void bind_text(struct statement *statement, int position, const char *text);
void bind_bytes(struct statement *statement, int position, const void *bytes, size_t length);

static inline void bind_field(struct statement *statement, int position,
                              const struct record *record, const struct field *field)
{
    if (statement)
        statement->engine->bind(statement, position, field_storage(field),
                                G_STRUCT_MEMBER_P(record, field->offset));
}

/* Whether there is another row. A text or bytes read from it last until the next call. */
static inline bool statement_next(struct statement *statement, GError **error)
{
    return statement && statement->engine->next(statement, error);
}

/* After the last row that is wanted. Returns whether all went well. */
bool statement_end(struct statement *statement);

/* Runs and ends one that returns no rows. */
bool statement_run(struct statement *statement, GError **error);

/* Runs and ends one for the integer in its first row: UNKNOWN for no row, or for NULL. */
bool statement_integer(struct statement *statement, int64_t *value, GError **error);

int64_t column_integer(struct statement *statement, int column);
const char *column_text(struct statement *statement, int column);

static inline void column_field(struct statement *statement, int column, struct record *record,
                                const struct field *field)
{
    statement->engine->read(statement, column, field_storage(field),
                            G_STRUCT_MEMBER_P(record, field->offset));
}

/* For lists of parameters, by which one statement does the work of many round trips. */
#define FOUR_TIMES(text) text "," text "," text "," text
#define LIST_LENGTH 64
#define LIST_OF(text) FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(text)))

/* Binds a statement's only parameters, LIST_OF("?"), filling it up with NULL. */
void bind_list(struct statement *statement, const int64_t *values, size_t count);

/* Runs such a statement, which returns no rows, for any number of values. */
bool database_run_for_list(struct store *store, const char *sql, const int64_t *values,
                           size_t count, GError **error);
