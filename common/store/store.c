#include "common/store/postgres/connection.h"
#include "common/store/rollup_write.h"
#include "common/store/schema.h"
#include "common/store/sqlite.h"

static const char ONLY_CLUSTER[] =
    "SELECT CASE WHEN count(*) = 1 THEN min(name) ELSE '' END FROM clusters";
static const char GET_MARK[] = "SELECT value FROM marks WHERE name = ?1";
static const char SET_MARK[] =
    "INSERT INTO marks VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = excluded.value";
static const char NTH_END[] =
    "SELECT end_time FROM jobs WHERE end_time > ?1 ORDER BY end_time LIMIT 1 OFFSET ?2 - 1";

bool store_is_remote(const char *location)
{
    return g_str_has_prefix(location, "postgresql://") || g_str_has_prefix(location, "postgres://");
}

static void finalize(void *statement)
{
    ((struct statement *)statement)->engine->finalize(statement);
}

static struct store *new_store(void)
{
    struct store *store = g_new0(struct store, 1);
    store->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    return store;
}

static struct store *finish_opening(struct store *store, bool connected, enum store_access access,
                                    GError **error)
{
    if (connected && access == STORE_READ && store->format == 0)
        connected = fail_as(error, ERROR_NO_STORE, "there is no store in %s yet",
                            store->directory ? store->directory : store->name);
    if (connected &&
        (access == STORE_READ ||
         (schema_update(store, error) && store_last_row(store, &store->last_row_at_open, error))))
        return store;
    store_close(store);
    return NULL;
}

struct store *store_open_temporary(GError **error)
{
    struct store *store = new_store();
    return finish_opening(store, sqlite_connect(store, STORE_WRITE, error), STORE_WRITE, error);
}

struct store *store_open_remote(const char *url, const char *password_file,
                                enum store_access access, GError **error)
{
    struct store *store = new_store();
    return finish_opening(store, postgres_connect(store, url, password_file, access, error), access,
                          error);
}

struct store *store_open(const char *location, enum store_access access, GError **error)
{
    if (store_is_remote(location))
        return store_open_remote(location, NULL, access, error);
    struct store *store = new_store();
    store->directory = g_canonicalize_filename(location, NULL);
    return finish_opening(store, sqlite_connect(store, access, error), access, error);
}

void store_close(struct store *store)
{
    if (!store)
        return;
    rollup_forget(store);
    g_clear_pointer(&store->gpu_types, g_hash_table_unref);
    g_hash_table_unref(store->statements);
    if (store->engine)
        store->engine->close(store);
    g_free(store->directory);
    g_free(store->name);
    g_free(store);
}

const char *store_name(const struct store *store)
{
    return store->name;
}

bool store_prepare_for_bulk(struct store *store, GError **error)
{
    return store->engine->is_remote || sqlite_prepare_for_bulk(store, error);
}

char *store_only_cluster(struct store *store, GError **error)
{
    struct statement *statement = database_statement(store, ONLY_CLUSTER, error);
    char *name = statement_next(statement, error) ? g_strdup(column_text(statement, 0)) : NULL;
    statement_end(statement);
    return name;
}

/* Another jobeff may have changed the format since the store was opened. */
bool store_begin(struct store *store, GError **error)
{
    if (store->in_transaction)
        return true;
    store->highest.loaded = false;
    g_clear_pointer(&store->gpu_types, g_hash_table_unref);
    store->in_transaction = store->engine->begin_writing(store, error);
    return store->in_transaction && (store->format == 0 || schema_check_format(store, error));
}

bool store_commit(struct store *store, GError **error)
{
    if (store->in_transaction &&
        (!rollup_flush(store, error) || !database_execute(store, "COMMIT", error)))
        return false;
    store->in_transaction = false;
    return true;
}

void store_rollback(struct store *store)
{
    store->noted_cluster = NULL;
    store->in_transaction = false;
    rollup_forget(store);
    store->engine->roll_back(store);
}

bool store_hold_still(struct store *store, GError **error)
{
    return database_execute(store, store->engine->begin_reading, error);
}

bool store_get_mark(struct store *store, const char *name, int64_t *value, GError **error)
{
    struct statement *statement = database_statement(store, GET_MARK, error);
    bind_text(statement, 1, name);
    return statement_integer(statement, value, error);
}

bool store_set_mark(struct store *store, const char *name, int64_t value, GError **error)
{
    struct statement *statement = database_statement(store, SET_MARK, error);
    bind_text(statement, 1, name);
    bind_integer(statement, 2, value);
    return statement_run(statement, error);
}

bool store_nth_end_after(struct store *store, int64_t time, int64_t count, int64_t *end_time,
                         GError **error)
{
    struct statement *statement = database_statement(store, NTH_END, error);
    bind_integer(statement, 1, MAX(time, UNKNOWN + 1));
    bind_integer(statement, 2, count);
    return statement_integer(statement, end_time, error);
}

bool store_newest_end(struct store *store, int64_t *end_time, GError **error)
{
    return database_ask(store, "SELECT max(end_time) FROM jobs", end_time, error);
}

bool store_count_incomplete(struct store *store, int64_t *count, GError **error)
{
    return database_ask(store, "SELECT count(*) FROM jobs WHERE origin = 0", count, error);
}

bool store_last_row(struct store *store, int64_t *row, GError **error)
{
    return database_ask(store, "SELECT coalesce(max(run), 0) FROM jobs", row, error);
}
