#include "common/store/database.h"

struct statement *database_statement(struct store *store, const char *sql, GError **error)
{
    struct statement *statement = g_hash_table_lookup(store->statements, sql);
    if (!statement && (statement = store->engine->prepare(store, sql, true, error)))
        g_hash_table_insert(store->statements, (char *)sql, statement);
    return statement;
}

bool database_ask(struct store *store, const char *sql, int64_t *value, GError **error)
{
    return statement_integer(database_statement(store, sql, error), value, error);
}

void bind_integer(struct statement *statement, int position, int64_t value)
{
    if (statement)
        statement->engine->bind(statement, position, AS_INTEGER, &value);
}

void bind_real(struct statement *statement, int position, double value)
{
    if (statement)
        statement->engine->bind(statement, position, AS_REAL, &value);
}

void bind_text(struct statement *statement, int position, const char *text)
{
    if (statement)
        statement->engine->bind(statement, position, AS_TEXT, &text);
}

void bind_bytes(struct statement *statement, int position, const void *bytes, size_t length)
{
    if (statement)
        statement->engine->bind_bytes(statement, position, bytes, length);
}

void bind_list(struct statement *statement, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < LIST_LENGTH; i++)
        bind_integer(statement, (int)i + 1, i < count ? values[i] : UNKNOWN);
}

bool statement_end(struct statement *statement)
{
    if (!statement)
        return false;
    bool succeeded = !statement->failed;
    statement->failed = false;
    (statement->kept ? statement->engine->reset : statement->engine->finalize)(statement);
    return succeeded;
}

bool statement_run(struct statement *statement, GError **error)
{
    statement_next(statement, error);
    return statement_end(statement);
}

bool statement_integer(struct statement *statement, int64_t *value, GError **error)
{
    *value = statement_next(statement, error) ? column_integer(statement, 0) : UNKNOWN;
    return statement_end(statement);
}

int64_t column_integer(struct statement *statement, int column)
{
    int64_t value;
    statement->engine->read(statement, column, AS_INTEGER, &value);
    return value;
}

const char *column_text(struct statement *statement, int column)
{
    const char *text;
    statement->engine->read(statement, column, AS_TEXT, &text);
    return text;
}

bool database_run_for_list(struct store *store, const char *sql, const int64_t *values,
                           size_t count, GError **error)
{
    for (size_t done = 0; done < count; done += LIST_LENGTH) {
        struct statement *statement = database_statement(store, sql, error);
        bind_list(statement, values + done, count - done);
        if (!statement_run(statement, error))
            return false;
    }
    return true;
}
