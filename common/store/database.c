#include "common/store/database.h"

bool database_fail(struct store *store, GError **error)
{
    int code = sqlite3_errcode(store->database) & 0xff;
    int cause = sqlite3_system_errno(store->database);
    const char *message = sqlite3_errmsg(store->database);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
        return fail_as(error, ERROR_STORE_UNUSABLE,
                       "%s is damaged (%s) and is left untouched: restore a backup, or move it "
                       "aside with its -wal and -shm files",
                       store->path, message);
    }
    if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause)
        return fail(error, "%s: %s (%s)", store->path, message, g_strerror(cause));
    return fail(error, "%s: %s", store->path, message);
}

bool database_execute(struct store *store, const char *sql, GError **error)
{
    return sqlite3_exec(store->database, sql, NULL, NULL, NULL) == SQLITE_OK ||
           database_fail(store, error);
}

sqlite3_stmt *database_statement(struct store *store, const char *sql, GError **error)
{
    sqlite3_stmt *statement = g_hash_table_lookup(store->statements, sql);
    if (statement)
        return statement;
    if (sqlite3_prepare_v3(store->database, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL) !=
        SQLITE_OK) {
        database_fail(store, error);
        return NULL;
    }
    g_hash_table_insert(store->statements, (char *)sql, statement);
    return statement;
}

bool database_finish(struct store *store, sqlite3_stmt *statement, GError **error)
{
    int64_t unused;
    return database_integer(store, statement, &unused, error);
}

bool database_integer(struct store *store, sqlite3_stmt *statement, int64_t *value, GError **error)
{
    if (!statement)
        return false;
    int status = sqlite3_step(statement);
    bool present = status == SQLITE_ROW && sqlite3_column_type(statement, 0) != SQLITE_NULL;
    *value = present ? sqlite3_column_int64(statement, 0) : UNKNOWN;
    bool done = status == SQLITE_ROW || status == SQLITE_DONE || database_fail(store, error);
    sqlite3_reset(statement);
    return done;
}

void database_bind_integer(sqlite3_stmt *statement, int position, int64_t value)
{
    if (known(value))
        sqlite3_bind_int64(statement, position, value);
    else
        sqlite3_bind_null(statement, position);
}

/* SQLite binds NAN and a NULL text as NULL. */
void database_bind_field(sqlite3_stmt *statement, int position, const struct record *record,
                         const struct field *field)
{
    if (field_storage(field) == AS_INTEGER)
        database_bind_integer(statement, position, FIELD_INTEGER(record, field));
    else if (field_storage(field) == AS_REAL)
        sqlite3_bind_double(statement, position, FIELD_REAL(record, field));
    else
        sqlite3_bind_text(statement, position, FIELD_TEXT(record, field), -1, SQLITE_STATIC);
}

void database_read_field(sqlite3_stmt *statement, int column, struct record *record,
                         const struct field *field)
{
    sqlite3_value *value = sqlite3_column_value(statement, column);
    bool null = sqlite3_value_type(value) == SQLITE_NULL;
    if (field_storage(field) == AS_INTEGER)
        FIELD_INTEGER(record, field) = null ? UNKNOWN : sqlite3_value_int64(value);
    else if (field_storage(field) == AS_REAL)
        FIELD_REAL(record, field) = null ? NAN : sqlite3_value_double(value);
    else
        FIELD_TEXT(record, field) = (const char *)sqlite3_value_text(value);
}

bool database_ask(struct store *store, const char *sql, int64_t *value, GError **error)
{
    return database_integer(store, database_statement(store, sql, error), value, error);
}
