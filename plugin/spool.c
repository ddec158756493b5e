#include "plugin/spool.h"

#include "plugin/listing.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int spool_open(const char *path)
{
    int spool = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (spool < 0 && errno == ENOENT && (mkdir(path, 0700) == 0 || errno == EEXIST))
        spool = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    if (spool < 0 || (fstat(spool, &status) == 0 && status.st_uid == geteuid() &&
                      !(status.st_mode & (S_IWGRP | S_IWOTH))))
        return spool;
    close(spool);
    errno = EPERM;
    return -1;
}

static bool is_full(int spool)
{
    DIR *listing = listing_open(spool, ".");
    int files = -2; /* . and .. */
    while (listing && files < MOST_SPOOLED && readdir(listing))
        files++;
    if (listing)
        closedir(listing);
    return files >= MOST_SPOOLED;
}

/* Not synced: that would hold the job up, to save a summary only from a power cut. */
bool spool_write(int spool, const char *name, const char *text, size_t length)
{
    if (is_full(spool)) {
        errno = EDQUOT;
        return false;
    }
    char partial[NAME_MAX + 1];
    snprintf(partial, sizeof partial, "%s" SUFFIX_PARTIAL, name);
    int file = openat(spool, partial, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    errno = ENOSPC; /* for a short write */
    bool written = write(file, text, length) == (ssize_t)length;
    if (close(file) == 0 && written && renameat(spool, partial, spool, name) == 0)
        return true;
    int cause = errno;
    unlinkat(spool, partial, 0);
    errno = cause;
    return false;
}

const char *spool_failure(int code)
{
    if (code == EPERM)
        return "it must belong to SlurmdUser, and nobody else may write there";
    return code == EDQUOT ? "too many summaries are waiting there" : strerror(code);
}
