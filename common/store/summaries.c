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
    struct statement *statement = database_statement(store, ADD, error);
    bind_integer(statement, 1, summary->job_id);
    bind_real(statement, 2, summary->life.from);
    bind_text(statement, 3, summary->use.node);
    bind_integer(statement, 4, time(NULL));
    bind_text(statement, 5, text);
    return statement_run(statement, error);
}

static struct statement *of_run(struct store *store, const char *sql, int64_t job_id,
                                struct span window, GError **error)
{
    struct statement *statement = database_statement(store, sql, error);
    bind_integer(statement, 1, job_id);
    bind_real(statement, 2, window.from);
    bind_real(statement, 3, window.to);
    return statement;
}

bool store_count_summaries(struct store *store, int64_t job_id, struct span window, int64_t *count,
                           GError **error)
{
    return statement_integer(of_run(store, COUNT, job_id, window, error), count, error);
}

GHashTable *store_summaries(struct store *store, int64_t job_id, struct span window, GError **error)
{
    struct statement *statement = of_run(store, READ, job_id, window, error);
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    while (statement_next(statement, error))
        g_hash_table_insert(texts, g_strdup(column_text(statement, 0)),
                            g_strdup(column_text(statement, 1)));
    bool read = statement_end(statement);
    return read ? g_steal_pointer(&texts) : NULL;
}

bool store_drop_summaries(struct store *store, int64_t job_id, struct span window, GError **error)
{
    return statement_run(of_run(store, DROP, job_id, window, error), error);
}

bool store_expire_summaries(struct store *store, GError **error)
{
    struct statement *statement = database_statement(store, EXPIRE, error);
    bind_integer(statement, 1, time(NULL) - SUMMARY_LIFE_SECONDS);
    return statement_run(statement, error);
}
