/* Opens a directory for readdir. */
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <stddef.h>
#include <unistd.h>

/* `parent` is as for openat. NULL on failure. */
static inline DIR *listing_open(int parent, const char *name)
{
    int directory = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = directory >= 0 ? fdopendir(directory) : NULL;
    if (directory >= 0 && !listing)
        close(directory);
    return listing;
}
