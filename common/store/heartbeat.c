#include "common/store/heartbeat.h"

#include "common/store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "recorder.status"
#define FILE_SIZE 2048

int heartbeat_lock(const char *directory, GError **error)
{
    int file = store_open_file(directory, FILE_NAME, O_WRONLY, error);
    if (file < 0 || fcntl(file, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
        return file;
    if (errno != EAGAIN)
        fail_errno(error, "cannot lock %s/" FILE_NAME, directory);
    close(file);
    return -1;
}

bool heartbeat_lock_holds(const char *directory, int file)
{
    g_autofree char *path = g_build_filename(directory, FILE_NAME, NULL);
    struct stat named, held;
    return stat(path, &named) == 0 && fstat(file, &held) == 0 && named.st_ino == held.st_ino &&
           named.st_dev == held.st_dev;
}

/* One line of these numbers, then a line for each text. */
/* clang-format off */
#define NUMBERS(X) \
    X(pid) X(time) X(waiting_jobs) X(settled_until) X(error_time) X(failing) X(nodes.port) \
    X(nodes.listening_since) X(nodes.refusal_time) X(mirror.time) X(migrating)
#define TEXTS(X) X(error) X(nodes.deafness) X(nodes.refusal) X(nodes.absence) X(mirror.error)
/* clang-format on */

static void append_line(GString *out, const char *text)
{
    g_autofree char *line = g_strdelimit(g_strdup(text), "\n", ' ');
    g_string_append_printf(out, "\n%s", line);
}

bool heartbeat_write(int file, const struct heartbeat *heartbeat)
{
    g_autoptr(GString) text = g_string_sized_new(FILE_SIZE);
#define X(member) g_string_append_printf(text, "%" PRId64 " ", (int64_t)heartbeat->member);
    NUMBERS(X)
#undef X
#define X(member) append_line(text, heartbeat->member);
    TEXTS(X)
#undef X
    g_string_append_printf(text, "%*s\n", FILE_SIZE - 1 - (int)text->len, "");
    return pwrite(file, text->str, FILE_SIZE, 0) == FILE_SIZE;
}

static void read_line(char **rest, char *text, size_t size)
{
    char *line = strsep(rest, "\n");
    const char *valid_end;
    g_strlcpy(text, line ? g_strstrip(line) : "", size);
    g_utf8_validate(text, -1, &valid_end);
    text[valid_end - text] = '\0';
}

bool heartbeat_read(const char *directory, struct heartbeat *heartbeat)
{
    *heartbeat = (struct heartbeat){0};
    g_autofree char *path = g_build_filename(directory, FILE_NAME, NULL);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    char text[FILE_SIZE + 1] = "", *rest = text;
    struct flock lock = {.l_type = F_RDLCK};
    bool locked = fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    if (read(file, text, FILE_SIZE) > 0) {
        char *at = strsep(&rest, "\n");
#define X(member) heartbeat->member = g_ascii_strtoll(at, &at, 10);
        NUMBERS(X)
#undef X
#define X(member) read_line(&rest, heartbeat->member, sizeof heartbeat->member);
        TEXTS(X)
#undef X
    }
    close(file);
    return locked;
}
