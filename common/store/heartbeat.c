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
#define FILE_SIZE 1024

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

bool heartbeat_write(int file, const struct heartbeat *heartbeat)
{
    char text[FILE_SIZE];
    int length = snprintf(
        text, sizeof text, "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %d %s",
        heartbeat->pid, heartbeat->time, heartbeat->waiting_jobs, heartbeat->settled_until,
        heartbeat->error_time, heartbeat->failing, heartbeat->error);
    memset(text + length, ' ', sizeof text - (size_t)length);
    text[sizeof text - 1] = '\n';
    return pwrite(file, text, sizeof text, 0) == sizeof text;
}

bool heartbeat_read(const char *directory, struct heartbeat *heartbeat)
{
    *heartbeat = (struct heartbeat){0};
    g_autofree char *path = g_build_filename(directory, FILE_NAME, NULL);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    char text[FILE_SIZE + 1] = "", *at = text;
    struct flock lock = {.l_type = F_RDLCK};
    bool locked = fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    if (read(file, text, FILE_SIZE) == FILE_SIZE) {
        heartbeat->pid = g_ascii_strtoll(at, &at, 10);
        heartbeat->time = g_ascii_strtoll(at, &at, 10);
        heartbeat->waiting_jobs = g_ascii_strtoll(at, &at, 10);
        heartbeat->settled_until = g_ascii_strtoll(at, &at, 10);
        heartbeat->error_time = g_ascii_strtoll(at, &at, 10);
        heartbeat->failing = g_ascii_strtoll(at, &at, 10);
        g_strlcpy(heartbeat->error, g_strstrip(at), sizeof heartbeat->error);
        const char *valid_end;
        g_utf8_validate(heartbeat->error, -1, &valid_end);
        heartbeat->error[valid_end - heartbeat->error] = '\0';
    }
    close(file);
    return locked;
}
