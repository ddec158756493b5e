#include "common/settings.h"

#include "common/conf_file.h"
#include "common/slurm_compat.h"

#include <stddef.h>
#include <string.h>
#include <unistd.h>

static const struct setting {
    const char *key;
    size_t offset;
    bool is_text;
    double standard, least, most;
} known_settings[] = {{"Store", offsetof(struct settings, store), .is_text = true},
                      {"Postgres", offsetof(struct settings, postgres), .is_text = true},
#define X(member, key, standard, least, most) \
    {key, offsetof(struct settings, member), false, standard, least, most},
                      NUMERIC_SETTINGS(X)
#undef X
};

static bool assign(struct settings *settings, const struct setting *setting, const char *value,
                   GError **error)
{
    if (setting->is_text) {
        char **text = G_STRUCT_MEMBER_P(settings, setting->offset);
        g_free(*text);
        *text = g_strdup(value);
        return true;
    }
    char *end;
    double number = g_ascii_strtod(value, &end);
    if (*end || !(number >= setting->least && number <= setting->most))
        return fail(error, "%s must be a number from %g to %g, not '%s'", setting->key,
                    setting->least, setting->most, value);
    G_STRUCT_MEMBER(double, settings, setting->offset) = number;
    return true;
}

static bool apply_line(struct settings *settings, char *line, GError **error)
{
    const char *value = conf_split_line(line);
    /* Not quoted, in case of a password. */
    if (strstr(line, "://") ||
        (value && strstr(value, "://") && g_ascii_strcasecmp(line, "Store") == 0))
        return fail(error,
                    "a URL goes after Postgres=, or for the reader in --store or $JOBEFF_STORE");
    if (strchr(line, ':'))
        return fail(error, "expected Key=Value; a password's line goes in jobeff.pgpass");
    if (!value || !*value)
        return fail(error, "expected Key=Value, found '%s'", line);
    for (size_t i = 0; i < G_N_ELEMENTS(known_settings); i++)
        if (g_ascii_strcasecmp(line, known_settings[i].key) == 0)
            return assign(settings, &known_settings[i], value, error);
    return fail(error, "unknown key '%s'", line);
}

bool settings_load(struct settings *settings, GError **error)
{
    *settings = (struct settings){0};
    for (size_t i = 0; i < G_N_ELEMENTS(known_settings); i++)
        if (!known_settings[i].is_text)
            G_STRUCT_MEMBER(double, settings, known_settings[i].offset) =
                known_settings[i].standard;

    g_autofree char *path = slurm_conf_neighbour("jobeff.conf");
    if (access(path, F_OK) != 0)
        return true;
    g_auto(GStrv) lines = conf_read_lines(path, error);
    for (int i = 0; lines && lines[i]; i++) {
        if (*lines[i] && !apply_line(settings, lines[i], error)) {
            g_prefix_error(error, "%s:%d: ", path, i + 1);
            return false;
        }
    }
    return lines != NULL;
}

void settings_clear(struct settings *settings)
{
    g_clear_pointer(&settings->store, g_free);
    g_clear_pointer(&settings->postgres, g_free);
}

static bool is_ours(const char *jobcomp_type)
{
    return jobcomp_type && g_str_has_suffix(jobcomp_type, "jobeff");
}

char *settings_store(const struct settings *settings, const char *jobcomp_type,
                     const char *jobcomp_location)
{
    if (settings->store)
        return g_strdup(settings->store);
    bool ours = is_ours(jobcomp_type) && jobcomp_location && *jobcomp_location &&
                strcmp(jobcomp_location, SLURM_DEFAULT_JOBCOMP_LOCATION) != 0;
    return g_strdup(ours ? jobcomp_location : DEFAULT_STORE_DIR);
}

char *settings_find_store(const struct settings *settings)
{
    g_autoptr(GHashTable) values = slurm_conf_read();
    return settings_store(settings, g_hash_table_lookup(values, "jobcomptype"),
                          g_hash_table_lookup(values, "jobcomploc"));
}

bool settings_node_port(const struct settings *settings, const char *jobcomp_type,
                        const char *jobcomp_parameters, int *port, GError **error)
{
    *port = (int)settings->node_port;
    if (*port || !is_ours(jobcomp_type) || !jobcomp_parameters || !*jobcomp_parameters)
        return true;
    guint64 number;
    if (g_ascii_strncasecmp(jobcomp_parameters, "port=", strlen("port=")) != 0 ||
        !g_ascii_string_to_unsigned(jobcomp_parameters + strlen("port="), 10, 1, 65535, &number,
                                    NULL))
        return fail(error, "JobCompParams can only be port=NUMBER, up to 65535, not '%s'",
                    jobcomp_parameters);
    *port = (int)number;
    return true;
}
