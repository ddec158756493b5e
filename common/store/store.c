#include "common/store/rollup_write.h"
#include "common/store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define DIRECTORY_MODE 02750
#define FILE_MODE 0640
#define BUSY_LIMIT_MS 60000
#define BUSY_RETRY_MS 2

/* The log must never be ahead of the database, even after a power cut: hence FULL. */
static const char WRITER_SETTINGS[] = "PRAGMA page_size = 8192;"
                                      "PRAGMA journal_mode = WAL;"
                                      "PRAGMA synchronous = FULL;"
                                      "PRAGMA journal_size_limit = 67108864;"
                                      "PRAGMA cache_size = -8192;";

static const char ONLY_CLUSTER[] = "SELECT iif(count(*) = 1, min(name), '') FROM clusters";
static const char GET_MARK[] = "SELECT value FROM marks WHERE name = ?1";
static const char SET_MARK[] = "REPLACE INTO marks VALUES (?1, ?2)";
static const char NTH_END[] =
    "SELECT end_time FROM jobs WHERE end_time > ?1 ORDER BY end_time LIMIT 1 OFFSET ?2 - 1";

int store_open_file(const char *directory, const char *name, int flags, GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    int file = open(path, flags | O_CLOEXEC | O_CREAT | O_EXCL, FILE_MODE);
    bool created = file >= 0;
    if (!created && errno == EEXIST)
        file = open(path, flags | O_CLOEXEC);
    if (file < 0) {
        fail_errno(error, "cannot write %s", path);
        return -1;
    }
    /* What root creates must stay writable for the recorder. */
    struct stat owner;
    if (created && (fchmod(file, FILE_MODE) != 0 ||
                    (geteuid() == 0 && (stat(directory, &owner) != 0 ||
                                        fchown(file, owner.st_uid, owner.st_gid) != 0)))) {
        fail_errno(error, "cannot set the owner of %s", path);
        close(file);
        return -1;
    }
    return file;
}

bool store_prepare_directory(const char *directory, GError **error)
{
    struct statfs filesystem;
    if (g_mkdir_with_parents(directory, DIRECTORY_MODE) != 0 || statfs(directory, &filesystem) != 0)
        return fail_errno(error, "cannot use %s as the store directory", directory);
    return filesystem.f_type != NFS_SUPER_MAGIC ||
           fail(error, "%s is on NFS, where SQLite can lose data: choose a local disk", directory);
}

static bool prepare_files(const struct store *store, GError **error)
{
    if (!store_prepare_directory(store->directory, error))
        return false;
    /* Closing any descriptor of a file drops the process's locks on it, so only touch a new one. */
    if (access(store->path, F_OK) == 0)
        return access(store->path, W_OK) == 0 || fail_errno(error, "cannot write %s", store->path);
    int file = store_open_file(store->directory, STORE_DATABASE, O_WRONLY, error);
    return file >= 0 && close(file) == 0;
}

static bool check_readable(const struct store *store, GError **error)
{
    if (access(store->path, R_OK) == 0)
        return true;
    if (errno == ENOENT)
        return fail_as(error, ERROR_NO_STORE, "there is no store in %s", store->directory);
    return fail_as(error, ERROR_NO_STORE, "cannot read %s: %s", store->path, g_strerror(errno));
}

/* SQLite's own handler backs off to 100 ms, and so misses the gaps between an import's commits. */
static int retry_soon(G_GNUC_UNUSED void *unused, int attempts)
{
    g_usleep(BUSY_RETRY_MS * 1000UL);
    return attempts < BUSY_LIMIT_MS / BUSY_RETRY_MS;
}

static bool connect_to(struct store *store, enum store_access access, GError **error)
{
    int flags = access == STORE_READ ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
    if (sqlite3_open_v2(store->path, &store->database, flags | SQLITE_OPEN_NOMUTEX, NULL) !=
        SQLITE_OK)
        return database_fail(store, error);
    sqlite3_busy_handler(store->database, retry_soon, NULL);
    /* A reader without write access cannot create the -wal and -shm files, so they must stay. */
    sqlite3_file_control(store->database, "main", SQLITE_FCNTL_PERSIST_WAL, &(int){1});

    sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    if (!schema_check(store, error))
        return false;
    if (access == STORE_READ)
        return store->format > 0 ||
               fail_as(error, ERROR_NO_STORE, "there is no store in %s yet", store->directory);
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    return database_execute(store, WRITER_SETTINGS, error) && schema_update(store, error) &&
           database_ask(store, "SELECT max(run) FROM jobs", &store->last_row_at_open, error);
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

static struct store *new_store(void)
{
    /* Counting allocations takes a lock for each. This has no effect once SQLite has started. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    struct store *store = g_new0(struct store, 1);
    store->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    return store;
}

struct store *store_open_temporary(GError **error)
{
    struct store *store = new_store();
    store->path = g_strdup("the temporary database in $TMPDIR");
    bool opened = sqlite3_open_v2("", &store->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                                  NULL) == SQLITE_OK ||
                  database_fail(store, error);
    if (opened && database_execute(store, "PRAGMA journal_mode = OFF", error) &&
        schema_update(store, error))
        return store;
    store_close(store);
    return NULL;
}

struct store *store_open(const char *directory, enum store_access access, GError **error)
{
    struct store *store = new_store();
    store->directory = g_canonicalize_filename(directory, NULL);
    store->path = g_build_filename(store->directory, STORE_DATABASE, NULL);
    bool ready = access == STORE_READ ? check_readable(store, error) : prepare_files(store, error);
    if (ready && connect_to(store, access, error))
        return store;
    store_close(store);
    return NULL;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    rollup_forget(store);
    g_hash_table_unref(store->statements);
    sqlite3_close(store->database);
    g_free(store->directory);
    g_free(store->path);
    g_free(store);
}

bool store_use_more_memory(struct store *store, GError **error)
{
    return database_execute(store, "PRAGMA cache_size = -24576; PRAGMA wal_autocheckpoint = 6000",
                            error);
}

char *store_only_cluster(struct store *store, GError **error)
{
    sqlite3_stmt *statement = database_statement(store, ONLY_CLUSTER, error);
    if (!statement)
        return NULL;
    bool read = sqlite3_step(statement) == SQLITE_ROW || database_fail(store, error);
    char *name = read ? g_strdup((const char *)sqlite3_column_text(statement, 0)) : NULL;
    sqlite3_reset(statement);
    return name;
}

bool store_begin(struct store *store, GError **error)
{
    if (!sqlite3_get_autocommit(store->database))
        return true;
    int moved = 0;
    if (store->directory)
        sqlite3_file_control(store->database, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved)
        return fail(error, "%s was moved or deleted while in use", store->path);
    store->highest.loaded = false;
    return database_execute(store, "BEGIN IMMEDIATE", error);
}

bool store_commit(struct store *store, GError **error)
{
    return sqlite3_get_autocommit(store->database) ||
           (rollup_flush(store, error) && database_execute(store, "COMMIT", error));
}

void store_rollback(struct store *store)
{
    store->noted_cluster = NULL;
    rollup_forget(store);
    if (!sqlite3_get_autocommit(store->database))
        sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
}

bool store_get_mark(struct store *store, const char *name, int64_t *value, GError **error)
{
    sqlite3_stmt *statement = database_statement(store, GET_MARK, error);
    if (!statement)
        return false;
    sqlite3_bind_text(statement, 1, name, -1, SQLITE_STATIC);
    return database_integer(store, statement, value, error);
}

bool store_set_mark(struct store *store, const char *name, int64_t value, GError **error)
{
    sqlite3_stmt *statement = database_statement(store, SET_MARK, error);
    if (!statement)
        return false;
    sqlite3_bind_text(statement, 1, name, -1, SQLITE_STATIC);
    database_bind_integer(statement, 2, value);
    return database_finish(store, statement, error);
}

bool store_nth_end_after(struct store *store, int64_t time, int64_t count, int64_t *end_time,
                         GError **error)
{
    sqlite3_stmt *statement = database_statement(store, NTH_END, error);
    if (!statement)
        return false;
    sqlite3_bind_int64(statement, 1, time);
    sqlite3_bind_int64(statement, 2, count);
    return database_integer(store, statement, end_time, error);
}

bool store_newest_end(struct store *store, int64_t *end_time, GError **error)
{
    return database_ask(store, "SELECT max(end_time) FROM jobs", end_time, error);
}

bool store_count_incomplete(struct store *store, int64_t *count, GError **error)
{
    return database_ask(store, "SELECT count(*) FROM jobs WHERE origin = 0", count, error);
}

bool store_hold_still(struct store *store, GError **error)
{
    return database_execute(store, "BEGIN", error);
}
