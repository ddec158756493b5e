#include "common/settings.h"

#include "common/slurm_compat.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

#define CONFIGLESS_SLURM_CONF "/run/slurm/conf/slurm.conf"
#define MOST_NESTED_INCLUDES 8
#define UTF8_BOM "\xef\xbb\xbf"

static const struct setting {
    const char *key;
    size_t offset;
    bool is_text;
    double standard, least, most;
} known_settings[] = {
    {"Store", offsetof(struct settings, store), .is_text = true},
    {"SweepSeconds", offsetof(struct settings, sweep_seconds), false, 30, 1, 86400},
};

char *slurm_conf_path(void)
{
    const char *chosen = g_getenv("SLURM_CONF");
    if (chosen && *chosen)
        return g_strdup(chosen);
    bool configless =
        access(SLURM_CONF_DIR "/slurm.conf", F_OK) != 0 && access(CONFIGLESS_SLURM_CONF, F_OK) == 0;
    return g_strdup(configless ? CONFIGLESS_SLURM_CONF : SLURM_CONF_DIR "/slurm.conf");
}

static char *beside(const char *path, const char *name)
{
    g_autofree char *directory = g_path_get_dirname(path);
    return g_canonicalize_filename(name, g_path_is_absolute(directory) ? directory : NULL);
}

/* The lines without comments or surrounding blanks; NULL if the file cannot be read. */
static char **read_lines(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;
    char **lines = g_strsplit(text + (g_str_has_prefix(text, UTF8_BOM) ? 3 : 0), "\n", -1);
    for (char **line = lines; *line; line++) {
        *strchrnul(*line, '#') = '\0';
        g_strstrip(*line);
    }
    return lines;
}

/* Cuts Key=Value in place, leaving the key in line. Returns the value, or NULL without one. */
static char *split_setting(char *line)
{
    char *value = strchr(line, '=');
    if (!value)
        return NULL;
    *value++ = '\0';
    g_strchomp(line);
    size_t length = strlen(g_strstrip(value));
    if (length < 2 || value[0] != '"' || value[length - 1] != '"')
        return value;
    value[length - 1] = '\0';
    return value + 1;
}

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
    const char *value = split_setting(line);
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

    g_autofree char *slurm_path = slurm_conf_path();
    g_autofree char *directory = g_path_get_dirname(slurm_path);
    g_autofree char *path = g_build_filename(directory, "jobeff.conf", NULL);
    if (access(path, F_OK) != 0)
        return true;
    g_auto(GStrv) lines = read_lines(path, error);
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
}

char *settings_store(const struct settings *settings, const char *jobcomp_type,
                     const char *jobcomp_location)
{
    if (settings->store)
        return g_strdup(settings->store);
    bool ours = jobcomp_type && g_str_has_suffix(jobcomp_type, "jobeff") && jobcomp_location &&
                *jobcomp_location && strcmp(jobcomp_location, SLURM_DEFAULT_JOBCOMP_LOCATION) != 0;
    return g_strdup(ours ? jobcomp_location : DEFAULT_STORE_DIR);
}

/* As in Slurm, a later line wins, and includes are relative to slurm.conf. */
static void read_slurm_conf(const char *main_path, const char *path, int depth, GHashTable *values)
{
    g_auto(GStrv) lines = read_lines(path, NULL);
    for (char **line = lines; line && *line; line++) {
        if (g_ascii_strncasecmp(*line, "include", 7) == 0 && g_ascii_isspace((*line)[7])) {
            g_autofree char *included = beside(main_path, g_strchug(*line + 7));
            if (depth < MOST_NESTED_INCLUDES)
                read_slurm_conf(main_path, included, depth + 1, values);
        } else if (g_ascii_strncasecmp(*line, "JobComp", 7) == 0) {
            const char *value = split_setting(*line);
            g_hash_table_insert(values, g_ascii_strdown(*line, -1), g_strdup(value));
        }
    }
}

char *settings_find_store(const struct settings *settings)
{
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *path = slurm_conf_path();
    read_slurm_conf(path, path, 0, values);
    return settings_store(settings, g_hash_table_lookup(values, "jobcomptype"),
                          g_hash_table_lookup(values, "jobcomploc"));
}
