/* The files of a store on this machine. */
#include "common/store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define DIRECTORY_MODE 02750
#define FILE_MODE 0640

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
    if (store_is_remote(directory))
        return fail(
            error,
            "the recorder's own store must be a directory: give a URL as Postgres= in jobeff.conf");
    if (g_mkdir_with_parents(directory, DIRECTORY_MODE) != 0 || statfs(directory, &filesystem) != 0)
        return fail_errno(error, "cannot use %s as the store directory", directory);
    return filesystem.f_type != NFS_SUPER_MAGIC ||
           fail(error, "%s is on NFS, where SQLite can lose data: choose a local disk", directory);
}
