/* jobeff.conf, and where the store is. */
#pragma once

#include "common/error.h"

struct settings {
    char *store;          /* NULL if not set */
    double sweep_seconds; /* between looks for runs that the hook did not deliver */
};

/* Reads the jobeff.conf beside slurm.conf. Without one, the settings are the defaults. */
bool settings_load(struct settings *settings, GError **error);
void settings_clear(struct settings *settings);

/* Store= in jobeff.conf, else JobCompLoc if jobeff is the JobCompType, else the default. */
char *settings_store(const struct settings *settings, const char *jobcomp_type,
                     const char *jobcomp_location);

/* The same, without libslurm. Free either result with g_free. */
char *settings_find_store(const struct settings *settings);
