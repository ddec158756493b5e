/* Key=Value files, as Slurm writes them. */
#pragma once

#include "common/error.h"

#define UTF8_BOM "\xef\xbb\xbf"

/* The lines without comments or surrounding blanks; NULL if the file cannot be read. */
char **conf_read_lines(const char *path, GError **error);

/* Cuts Key=Value in place, leaving the key in line. Returns the value, or NULL without one. */
char *conf_split_line(char *line);

/* Free with g_free. */
char *slurm_conf_path(void);

/* The path of a file beside slurm.conf. Free with g_free. */
char *slurm_conf_neighbour(const char *name);

/* slurm.conf's values by lower-case key; empty if it cannot be read. This reads it as text, since
 * starting libslurm is slow, and fatal without a cluster. */
GHashTable *slurm_conf_read(void);
