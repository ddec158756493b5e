#include "reader/source.h"

#include "common/settings.h"

char *source_location(const struct options *options, GError **error)
{
    const char *chosen = options->store ? options->store : g_getenv("JOBEFF_STORE");
    if (chosen && *chosen)
        return g_strdup(chosen);
    struct settings settings;
    char *configured = settings_load(&settings, error) ? settings_find_store(&settings) : NULL;
    settings_clear(&settings);
    return configured;
}

struct store *source_open(const struct options *options, GError **error)
{
    g_autofree char *location = source_location(options, error);
    return location ? store_open(location, STORE_READ, error) : NULL;
}
