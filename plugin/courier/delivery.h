/* One summary from the spool to the recorder. */
#pragma once

#include "common/error.h"

#include <sys/types.h>

struct destination {
    char **hosts; /* tried in turn */
    char *port;
    uid_t slurm_user;
};

/* Removes the file only on the recorder's signed receipt, or if it is no summary. */
bool deliver(const struct destination *destination, const char *path, GError **error);

/* Makes it the working directory, so that nobody can swap it for another once it is checked. Fails
 * if anyone else could have written what is in it. */
bool spool_enter(const char *spool, GError **error);
