#include "common/store/sqlite.h"

#include "common/store/checkpointer.h"
#include "common/store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

#define APPLICATION_ID "0x4a454646" /* JEFF */
#define BUSY_LIMIT_MS 60000
#define BUSY_RETRY_MS 2

/* The log must never be ahead of the database, even after a power cut: hence FULL. */
static const char WRITER_SETTINGS[] = "PRAGMA page_size = 8192;"
                                      "PRAGMA journal_mode = WAL;"
                                      "PRAGMA synchronous = FULL;"
                                      "PRAGMA journal_size_limit = 67108864;"
                                      "PRAGMA temp_store = MEMORY;"
                                      "PRAGMA cache_size = -8192;";

/* Few pages are read twice, and a buffer that is used again costs less than a fresh one. */
static const char READER_SETTINGS[] = "PRAGMA cache_size = -384";

struct sqlite_statement {
    struct statement common;
    sqlite3_stmt *own;
    /* By position. SQLite keeps a binding, and half of a run's values are those of the last run. */
    struct binding {
        enum { OTHER, NOTHING, INTEGER, REAL, SHORT_TEXT } kind;
        union {
            int64_t bits;
            char text[24];
        };
    } bound[];
};

static sqlite3_stmt *own(struct statement *statement)
{
    return ((struct sqlite_statement *)statement)->own;
}

static bool fail_sqlite(struct store *store, GError **error)
{
    int code = sqlite3_errcode(store->connection) & 0xff;
    int cause = sqlite3_system_errno(store->connection);
    const char *message = sqlite3_errmsg(store->connection);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        sqlite3_db_config(store->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
        return fail_as(error, ERROR_STORE_UNUSABLE,
                       "%s is damaged (%s) and is left untouched: restore a backup, or move it "
                       "aside with its -wal and -shm files",
                       store->name, message);
    }
    if ((code == SQLITE_FULL ||
         sqlite3_extended_errcode(store->connection) == SQLITE_IOERR_WRITE) &&
        sqlite3_db_readonly(store->connection, "main") == 1)
        return fail(error, "no room to sort the runs: set TMPDIR (by default /var/tmp) to a "
                           "directory with more, or select fewer");
    if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause)
        return fail(error, "%s: %s (%s)", store->name, message, g_strerror(cause));
    return fail(error, "%s: %s", store->name, message);
}

static bool execute(struct store *store, const char *sql, GError **error)
{
    return sqlite3_exec(store->connection, sql, NULL, NULL, NULL) == SQLITE_OK ||
           fail_sqlite(store, error);
}

static struct statement *prepare(struct store *store, const char *sql, bool kept, GError **error)
{
    sqlite3_stmt *prepared;
    if (sqlite3_prepare_v3(store->connection, sql, -1, kept ? SQLITE_PREPARE_PERSISTENT : 0,
                           &prepared, NULL) != SQLITE_OK) {
        fail_sqlite(store, error);
        return NULL;
    }
    int count = sqlite3_bind_parameter_count(prepared);
    struct sqlite_statement *statement =
        g_malloc0(sizeof *statement + (count + 1) * sizeof *statement->bound);
    statement->common = (struct statement){store->engine, store, count, kept, false};
    statement->own = prepared;
    return &statement->common;
}

static struct binding *binding_at(struct statement *statement, int position)
{
    return &((struct sqlite_statement *)statement)->bound[position];
}

static void bind_any_text(struct statement *statement, int position, const char *text)
{
    struct binding *last = binding_at(statement, position);
    if (text ? last->kind == SHORT_TEXT && strcmp(text, last->text) == 0 : last->kind == NOTHING)
        return;
    size_t length = text ? strlen(text) : 0;
    last->kind = !text ? NOTHING : length < sizeof last->text ? SHORT_TEXT : OTHER;
    if (last->kind == SHORT_TEXT)
        text = memcpy(last->text, text, length + 1);
    sqlite3_bind_text(own(statement), position, text, (int)length, SQLITE_STATIC);
}

/* SQLite binds NAN and a NULL text as NULL. */
static void bind_value(struct statement *statement, int position, enum storage storage,
                       const void *value)
{
    if (storage == AS_TEXT) {
        bind_any_text(statement, position, *(const char *const *)value);
        return;
    }
    struct binding *last = binding_at(statement, position);
    if (last->kind == (storage == AS_REAL ? REAL : INTEGER) &&
        memcmp(&last->bits, value, sizeof last->bits) == 0)
        return;
    last->kind = storage == AS_REAL ? REAL : INTEGER;
    memcpy(&last->bits, value, sizeof last->bits);
    if (storage == AS_REAL)
        sqlite3_bind_double(own(statement), position, *(const double *)value);
    else if (known(last->bits))
        sqlite3_bind_int64(own(statement), position, last->bits);
    else
        sqlite3_bind_null(own(statement), position);
}

static void bind_blob(struct statement *statement, int position, const void *bytes, size_t length)
{
    binding_at(statement, position)->kind = OTHER;
    sqlite3_bind_blob(own(statement), position, bytes, (int)length, SQLITE_STATIC);
}

static bool next(struct statement *statement, GError **error)
{
    int status = sqlite3_step(own(statement));
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        statement->failed = !fail_sqlite(statement->store, error);
    return status == SQLITE_ROW;
}

static void read_value(struct statement *statement, int column, enum storage storage, void *value)
{
    sqlite3_value *stored = sqlite3_column_value(own(statement), column);
    if (storage == AS_TEXT) {
        *(const char **)value = (const char *)sqlite3_value_text(stored);
    } else if (storage == AS_REAL) {
        double real = sqlite3_value_double(stored);
        *(double *)value = real != 0 || sqlite3_value_type(stored) != SQLITE_NULL ? real : NAN;
    } else {
        int64_t integer = sqlite3_value_int64(stored);
        *(int64_t *)value =
            integer || sqlite3_value_type(stored) != SQLITE_NULL ? integer : UNKNOWN;
    }
}

static const uint8_t *read_bytes(struct statement *statement, int column, size_t *length)
{
    sqlite3_value *stored = sqlite3_column_value(own(statement), column);
    const uint8_t *bytes = sqlite3_value_blob(stored);
    *length = (size_t)sqlite3_value_bytes(stored);
    return bytes;
}

static void reset(struct statement *statement)
{
    sqlite3_reset(own(statement));
}

static void finalize(struct statement *statement)
{
    sqlite3_finalize(own(statement));
    g_free(statement);
}

static bool begin_writing(struct store *store, GError **error)
{
    int moved = 0;
    if (store->directory)
        sqlite3_file_control(store->connection, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved ? fail(error, "%s was moved or deleted while in use", store->name)
                 : execute(store, "BEGIN IMMEDIATE", error);
}

static void roll_back(struct store *store)
{
    if (!sqlite3_get_autocommit(store->connection))
        execute(store, "ROLLBACK", NULL);
}

static bool set_format(struct store *store, int format, GError **error)
{
    g_autofree char *sql = g_strdup_printf("PRAGMA user_version = %d", format);
    return execute(store, sql, error);
}

/* What is lost in a power cut is whole transactions of history, which a rerun adds. */
bool sqlite_prepare_for_bulk(struct store *store, GError **error)
{
    if (!store->checkpointer)
        store->checkpointer = checkpointer_start(store->connection);
    return execute(store, "PRAGMA cache_size = -24576; PRAGMA synchronous = NORMAL", error);
}

static void disconnect(struct store *store)
{
    if (store->checkpointer)
        g_thread_pool_free(store->checkpointer, true, true);
    sqlite3_close(store->connection);
}

static const struct engine ENGINE = {
    execute,
    prepare,
    bind_value,
    bind_blob,
    next,
    read_value,
    read_bytes,
    reset,
    finalize,
    begin_writing,
    roll_back,
    set_format,
    disconnect,
    .begin_reading = "BEGIN",
    .count_tables = "SELECT count(*) FROM sqlite_master",
    .is_jobeffs = "SELECT application_id = " APPLICATION_ID " FROM pragma_application_id",
    .get_format = "PRAGMA user_version",
    .before_tables = "PRAGMA application_id = " APPLICATION_ID ";",
};

static bool check_writable(const struct store *store, const char *suffix, GError **error)
{
    g_autofree char *path = g_strconcat(store->name, suffix, NULL);
    return access(path, W_OK) == 0 || errno == ENOENT || fail_errno(error, "cannot write %s", path);
}

static bool prepare_files(const struct store *store, GError **error)
{
    if (!store_prepare_directory(store->directory, error))
        return false;
    /* Closing any descriptor of a file drops the process's locks on it, so only touch a new one. */
    if (access(store->name, F_OK) == 0)
        return check_writable(store, "", error) && check_writable(store, "-wal", error) &&
               check_writable(store, "-shm", error);
    int file = store_open_file(store->directory, STORE_DATABASE, O_WRONLY, error);
    return file >= 0 && close(file) == 0;
}

static bool check_readable(const struct store *store, GError **error)
{
    if (access(store->name, R_OK) == 0)
        return true;
    if (errno == ENOENT)
        return fail_as(error, ERROR_NO_STORE, "there is no store in %s", store->directory);
    return fail_as(error, ERROR_NO_STORE, "cannot read %s: %s%s", store->name, g_strerror(errno),
                   errno == EACCES ? " (it is for root and the store's group; others can pipe "
                                     "sacct -DP -o ALL into --store -)"
                                   : "");
}

/* SQLite's own handler backs off to 100 ms, and so misses the gaps between an import's commits. */
static int retry_soon(G_GNUC_UNUSED void *unused, int attempts)
{
    g_usleep(BUSY_RETRY_MS * 1000UL);
    return attempts < BUSY_LIMIT_MS / BUSY_RETRY_MS;
}

static bool open_database(struct store *store, const char *path, int flags, GError **error)
{
    /* Counting allocations takes a lock for each. This has no effect once SQLite has started. */
    static gsize configured;
    if (g_once_init_enter(&configured)) {
        sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
        g_once_init_leave(&configured, 1);
    }
    sqlite3 *database;
    int status = sqlite3_open_v2(path, &database, flags | SQLITE_OPEN_NOMUTEX, NULL);
    store->engine = &ENGINE;
    store->connection = database;
    return status == SQLITE_OK || fail_sqlite(store, error);
}

bool sqlite_connect(struct store *store, enum store_access access, GError **error)
{
    if (!store->directory) {
        store->name = g_strdup("the temporary database in $TMPDIR");
        return open_database(store, "", SQLITE_OPEN_READWRITE, error) &&
               execute(store, "PRAGMA journal_mode = OFF", error);
    }
    bool reading = access == STORE_READ;
    store->name = g_build_filename(store->directory, STORE_DATABASE, NULL);
    if (!(reading ? check_readable(store, error) : prepare_files(store, error)) ||
        !open_database(store, store->name, reading ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE,
                       error))
        return false;
    sqlite3_busy_handler(store->connection, retry_soon, NULL);
    /* A reader without write access cannot create the -wal and -shm files, so they must stay. */
    sqlite3_file_control(store->connection, "main", SQLITE_FCNTL_PERSIST_WAL, &(int){1});
    sqlite3_db_config(store->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    if (!schema_check(store, error))
        return false;
    if (reading)
        return execute(store, READER_SETTINGS, error);
    sqlite3_db_config(store->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    return execute(store, WRITER_SETTINGS, error);
}
