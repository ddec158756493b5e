#include "common/store/postgres/connection.h"

#include "common/store/postgres/dialect.h"
#include "common/store/postgres/session.h"
#include "common/store/postgres/statement.h"
#include "common/store/schema.h"

#include <string.h>

#define IN_SCHEMA " FROM pg_catalog.pg_tables WHERE schemaname = 'jobeff'"

static const char SETTINGS[] =
    "SET search_path = jobeff; SET standard_conforming_strings = on; SET jit = off;";

/* A writer's plans are made once, perhaps while the tables are empty, and each has an index to use.
 * One that hangs in a transaction must not hold up the other clusters for ever. */
static const char WRITER_SETTINGS[] =
    "SET enable_seqscan = off; SET plan_cache_mode = force_generic_plan;"
    "SET idle_in_transaction_session_timeout = '60s';"
    "SET lock_timeout = '90s';";

static bool execute(struct store *store, const char *sql, GError **error)
{
    g_autofree char *translated = dialect_translate(sql, NULL);
    PGresult *result = pq.PQexec(((struct session *)store->connection)->server, translated);
    bool done = session_check(store, result, error);
    pq.PQclear(result);
    return done;
}

/* One writer at a time, as in SQLite. Readers are not held up, and cannot take the table's lock. */
static bool begin_writing(struct store *store, GError **error)
{
    return execute(
        store,
        store->format == 0
            ? "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(x'4a454646'::int)"
            : "BEGIN ISOLATION LEVEL READ COMMITTED; LOCK TABLE marks IN EXCLUSIVE MODE",
        error);
}

static void roll_back(struct store *store)
{
    struct session *session = store->connection;
    if (pq.PQtransactionStatus(session->server) != PQTRANS_IDLE)
        execute(store, "ROLLBACK", NULL);
}

static bool set_format(struct store *store, int format, GError **error)
{
    return store_set_mark(store, "format", format, error);
}

static void disconnect(struct store *store)
{
    struct session *session = store->connection;
    pq.PQfinish(session->server);
    g_free(session);
}

static const struct engine ENGINE = {
    execute,
    postgres_prepare,
    postgres_bind,
    postgres_bind_bytes,
    postgres_next,

    postgres_read,
    postgres_read_bytes,
    postgres_reset,
    postgres_finalize,
    begin_writing,
    roll_back,
    set_format,
    disconnect,
    .begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    .count_tables = "SELECT count(*)" IN_SCHEMA,
    .is_jobeffs = "SELECT count(*)" IN_SCHEMA " AND tablename = 'rollup_groups'",
    .get_format = "SELECT value FROM jobeff.marks WHERE name = 'format'",
    /* IF NOT EXISTS would need the right to create schemas even where an admin has made this one.
     */
    .before_tables = "DO $$ BEGIN IF to_regnamespace('jobeff') IS NULL THEN CREATE SCHEMA jobeff; "
                     "END IF; END $$;",
    .is_remote = true,
};

static void ignore_notice(G_GNUC_UNUSED void *unused, G_GNUC_UNUSED const char *message)
{
}

/* What the URL says comes last, and so overrides the rest. */
static PGconn *connect_to(const char *url, const char *password_file)
{
    const char *const keys[] = {"fallback_application_name",
                                "connect_timeout",
                                "keepalives_idle",
                                "tcp_user_timeout",
                                "passfile",
                                "dbname",
                                "client_encoding",
                                NULL};
    const char *const values[] = {"jobeff", "10", "60", "120000", password_file, url, "UTF8", NULL};
    return pq.PQconnectdbParams(keys, values, true);
}

/* An unescaped @ or / in a password, or a # that cuts it short, makes part of it one of these. */
static bool may_be_from_password(const PQconninfoOption *option)
{
    const char *value = option->val;
    if (!value || !*value)
        return false;
    if (strcmp(option->keyword, "port") == 0)
        return value[strspn(value, "0123456789,")] != '\0';
    if (strcmp(option->keyword, "host") == 0)
        return strchr(value + 1, '@'); /* an abstract socket's name starts with one */
    return strcmp(option->keyword, "dbname") == 0 && strchr(value, '@');
}

/* libpq's own complaint would quote the URL, with any password in it. */
static bool check_url(const char *url, GError **error)
{
    PQconninfoOption *options = pq.PQconninfoParse(url, NULL);
    bool readable = options != NULL;
    for (const PQconninfoOption *option = options; readable && option->keyword; option++)
        readable = !may_be_from_password(option);
    pq.PQconninfoFree(options);
    return readable || fail_as(error, ERROR_USAGE,
                               "libpq cannot read the URL, or an option in it; it should be like "
                               "postgresql://USER@HOST/DATABASE");
}

bool postgres_connect(struct store *store, const char *url, const char *password_file,
                      enum store_access access, GError **error)
{
    if (!libpq_load(error) || !check_url(url, error))
        return false;
    struct session *session = g_new(struct session, 1);
    *session = (struct session){connect_to(url, password_file), 0};
    store->engine = &ENGINE;
    store->connection = session;
    if (pq.PQstatus(session->server) != CONNECTION_OK) {
        g_autofree char *message = session_one_line(pq.PQerrorMessage(session->server));
        bool lacks_password = pq.PQconnectionNeedsPassword(session->server);
        return fail_as(error, ERROR_NO_STORE, "cannot reach PostgreSQL: %s%s%s", message,
                       lacks_password ? "; it needs a matching line in " : "",
                       !lacks_password ? ""
                       : password_file ? password_file
                                       : "~/.pgpass or $PGPASSFILE");
    }
    pq.PQsetNoticeProcessor(session->server, ignore_notice, NULL);
    store->name = g_strdup_printf("PostgreSQL database %s on %s", pq.PQdb(session->server),
                                  pq.PQhost(session->server));
    const char *encoding = pq.PQparameterStatus(session->server, "server_encoding");
    if (g_strcmp0(encoding, "UTF8") != 0 && g_strcmp0(encoding, "SQL_ASCII") != 0)
        return fail(
            error,
            "%s is in %s, which cannot hold every job's name: create it with ENCODING 'UTF8'",
            store->name, encoding);
    return execute(store, SETTINGS, error) &&
           (access == STORE_READ || execute(store, WRITER_SETTINGS, error)) &&
           schema_check(store, error);
}
