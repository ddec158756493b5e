#include "common/store/checkpointer.h"

/* 128 MiB. The log starts over only if the writer itself waits for a checkpoint. */
#define MOST_LOG_PAGES 16384

/* What a failure leaves in the log is safe there, and the next checkpoint takes it. */
static void checkpoint(void *path, G_GNUC_UNUSED void *unused)
{
    sqlite3 *database;
    if (sqlite3_open_v2(path, &database, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK)
        sqlite3_exec(database, "PRAGMA wal_checkpoint(PASSIVE)", NULL, NULL, NULL);
    sqlite3_close(database);
}

static int after_commit(void *pool, sqlite3 *database, const char *name, int log_pages)
{
    if (log_pages > MOST_LOG_PAGES)
        sqlite3_wal_checkpoint(database, name);
    else if (g_thread_pool_unprocessed(pool) == 0)
        g_thread_pool_push(pool, (char *)sqlite3_db_filename(database, name), NULL);
    return SQLITE_OK;
}

GThreadPool *checkpointer_start(sqlite3 *database)
{
    GThreadPool *pool = g_thread_pool_new(checkpoint, NULL, 1, FALSE, NULL);
    sqlite3_wal_hook(database, after_commit, pool);
    return pool;
}
