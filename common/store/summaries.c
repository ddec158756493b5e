#include "common/store/summaries.h"

#include "common/store/database.h"

#define OF_RUN " FROM node_summaries WHERE job_id = ?1 AND start >= ?2 AND start < ?3"

static const char ADD[] = "INSERT OR IGNORE INTO node_summaries VALUES (?1, ?2, ?3, ?4, ?5)";
static const char COUNT[] = "SELECT count(*)" OF_RUN;
static const char READ[] = "SELECT node, summary" OF_RUN " ORDER BY start";
static const char DROP[] = "DELETE" OF_RUN;
static const char EXPIRE[] = "DELETE FROM node_summaries WHERE received < ?1";

bool store_add_summary(struct store *store, const struct summary *summary, const char *text,
                       GError **error)
{
    sqlite3_stmt *statement = database_statement(store, ADD, error);
    if (!statement)
        return false;
    sqlite3_bind_int64(statement, 1, summary->job_id);
    sqlite3_bind_double(statement, 2, summary->life.from);
    sqlite3_bind_text(statement, 3, summary->use.node, -1, SQLITE_STATIC);
    sqlite3_bind_int64(statement, 4, time(NULL));
    sqlite3_bind_text(statement, 5, text, -1, SQLITE_STATIC);
    return database_finish(store, statement, error);
}

static sqlite3_stmt *of_run(struct store *store, const char *sql, int64_t job_id,
                            struct span window, GError **error)
{
    sqlite3_stmt *statement = database_statement(store, sql, error);
    if (statement) {
        sqlite3_bind_int64(statement, 1, job_id);
        sqlite3_bind_double(statement, 2, window.from);
        sqlite3_bind_double(statement, 3, window.to);
    }
    return statement;
}

bool store_count_summaries(struct store *store, int64_t job_id, struct span window, int64_t *count,
                           GError **error)
{
    return database_integer(store, of_run(store, COUNT, job_id, window, error), count, error);
}

GHashTable *store_summaries(struct store *store, int64_t job_id, struct span window, GError **error)
{
    sqlite3_stmt *statement = of_run(store, READ, job_id, window, error);
    if (!statement)
        return NULL;
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW)
        g_hash_table_insert(texts, g_strdup((const char *)sqlite3_column_text(statement, 0)),
                            g_strdup((const char *)sqlite3_column_text(statement, 1)));
    bool read = status == SQLITE_DONE || database_fail(store, error);
    sqlite3_reset(statement);
    return read ? g_steal_pointer(&texts) : NULL;
}

bool store_drop_summaries(struct store *store, int64_t job_id, struct span window, GError **error)
{
    return database_finish(store, of_run(store, DROP, job_id, window, error), error);
}

bool store_expire_summaries(struct store *store, GError **error)
{
    sqlite3_stmt *statement = database_statement(store, EXPIRE, error);
    if (statement)
        sqlite3_bind_int64(statement, 1, time(NULL) - SUMMARY_LIFE_SECONDS);
    return database_finish(store, statement, error);
}
