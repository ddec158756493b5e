/* Lines wait in the database. Before an append, the database notes which file it goes to and at
 * what offset; afterwards, whether or not there was a crash in between, the file is read back
 * from there, and the lines found in it leave the queue. */
#include "common/store/log.h"

#include "common/store/database.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARK_INODE "log_append_inode"
#define MARK_OFFSET "log_append_offset"
#define MARK_LAST "log_append_last"
#define LINES_PER_APPEND "2000"

static const char LAST_OF_NEXT_APPEND[] =
    "SELECT max(position) FROM (SELECT position FROM log_queue"
    " ORDER BY position LIMIT " LINES_PER_APPEND ")";
static const char LINES_UP_TO[] =
    "SELECT line FROM log_queue WHERE position <= ?1 ORDER BY position";
static const char DROP_FIRST_LINES[] =
    "DELETE FROM log_queue WHERE position IN"
    " (SELECT position FROM log_queue ORDER BY position LIMIT ?1)";

struct append {
    int64_t inode, offset, last_position;
};

static bool save_append(struct store *store, const struct append *append, GError **error)
{
    return store_set_mark(store, MARK_INODE, append->inode, error) &&
           store_set_mark(store, MARK_OFFSET, append->offset, error) &&
           store_set_mark(store, MARK_LAST, append->last_position, error);
}

static bool load_append(struct store *store, struct append *append, GError **error)
{
    return store_get_mark(store, MARK_INODE, &append->inode, error) &&
           store_get_mark(store, MARK_OFFSET, &append->offset, error) &&
           store_get_mark(store, MARK_LAST, &append->last_position, error);
}

static bool read_queue(struct store *store, int64_t last_position, GString *lines, GError **error)
{
    struct statement *statement = database_statement(store, LINES_UP_TO, error);
    bind_integer(statement, 1, last_position);
    while (statement_next(statement, error))
        g_string_append(lines, column_text(statement, 0));
    return statement_end(statement);
}

/* Takes the lines in the first `length` bytes off the queue, and ends the append. */
static bool settle(struct store *store, const GString *lines, size_t length, GError **error)
{
    int64_t count = 0;
    for (const char *at = lines->str; at < lines->str + length; at = strchr(at, '\n') + 1)
        count++;
    struct statement *drop = database_statement(store, DROP_FIRST_LINES, error);
    bind_integer(drop, 1, count);
    return store_begin(store, error) && statement_run(drop, error) &&
           save_append(store, &(struct append){UNKNOWN, UNKNOWN, UNKNOWN}, error) &&
           store_commit(store, error);
}

/* The log, under whatever name rotation has given it; NULL if it has left the directory. */
static char *find_by_inode(const char *directory, int64_t inode)
{
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        struct stat status;
        if (g_str_has_prefix(name, STORE_LOG) && !g_str_has_suffix(name, ".gz") &&
            stat(path, &status) == 0 && (int64_t)status.st_ino == inode)
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* Sets *whole to the bytes of whole lines that reached the file, and cuts a torn one off. */
static bool read_back(int file, int64_t offset, const GString *lines, size_t *whole)
{
    g_autofree char *found = g_malloc(lines->len + 1);
    ssize_t count = pread(file, found, lines->len, offset);
    if (count < 0)
        return false;
    size_t same = 0;
    while (same < (size_t)count && found[same] == lines->str[same])
        same++;
    const char *last_newline = memrchr(found, '\n', same);
    *whole = last_newline ? (size_t)(last_newline - found) + 1 : 0;
    bool torn = same == (size_t)count && *whole < same;
    if (torn && ftruncate(file, offset + (off_t)*whole) != 0)
        return false;
    return fdatasync(file) == 0;
}

/* If the file was truncated or removed after a crash, nobody knows whether it held the lines.
 * A repeat is worse than a gap in a log that its owner has emptied: they count as written. */
static bool recover(struct store *store, const struct append *append, struct log_memory *memory,
                    GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    if (!read_queue(store, append->last_position, lines, error))
        return false;
    size_t whole = memory->valid ? MIN(memory->whole_bytes, lines->len) : lines->len;
    g_autofree char *path = find_by_inode(store->directory, append->inode);
    struct stat status;
    if (path && stat(path, &status) == 0 &&
        status.st_size >= append->offset + (memory->valid ? (off_t)whole : 0)) {
        int file = open(path, O_RDWR | O_CLOEXEC);
        bool read = (file >= 0 && read_back(file, append->offset, lines, &whole)) ||
                    fail_errno(error, "cannot check the end of %s", path);
        if (file >= 0)
            close(file);
        if (!read)
            return false;
    }
    *memory = (struct log_memory){true, whole};
    return settle(store, lines, whole, error);
}

static bool write_all(int file, const char *bytes, size_t count)
{
    for (ssize_t written; count > 0; bytes += written, count -= (size_t)written)
        if ((written = write(file, bytes, count)) < 0)
            return false;
    return fdatasync(file) == 0;
}

static bool append_to(struct store *store, int file, int64_t last_position,
                      struct log_memory *memory, GError **error)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return fail_errno(error, "cannot examine %s/" STORE_LOG, store->directory);
    struct append append = {(int64_t)status.st_ino, status.st_size, last_position};
    g_autoptr(GString) lines = g_string_new(NULL);
    if (!read_queue(store, last_position, lines, error) || !store_begin(store, error) ||
        !save_append(store, &append, error) || !store_commit(store, error))
        return false;
    bool written = write_all(file, lines->str, lines->len);
    *memory = (struct log_memory){true, written ? lines->len : 0};
    if (written)
        return settle(store, lines, lines->len, error);
    fail_errno(error, "cannot write %s/" STORE_LOG, store->directory);
    /* At once, before someone empties the log to make room. */
    recover(store, &append, memory, NULL);
    return false;
}

bool log_catch_up(struct store *store, struct log_memory *memory, GError **error)
{
    struct append interrupted;
    if (!load_append(store, &interrupted, error) ||
        (known(interrupted.last_position) && !recover(store, &interrupted, memory, error)))
        return false;
    for (;;) {
        int64_t last_position;
        if (!database_ask(store, LAST_OF_NEXT_APPEND, &last_position, error))
            return false;
        if (!known(last_position))
            return true;
        /* Opened for each append, so rotation needs no signal. */
        int file = store_open_file(store->directory, STORE_LOG, O_WRONLY | O_APPEND, error);
        if (file < 0)
            return false;
        bool appended = append_to(store, file, last_position, memory, error);
        close(file);
        if (!appended)
            return false;
    }
}

bool log_count_queued(struct store *store, int64_t *count, GError **error)
{
    return database_ask(store, "SELECT count(*) FROM log_queue", count, error);
}
