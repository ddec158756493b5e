#include "common/conf_file.h"

#include <string.h>
#include <unistd.h>

#define CONFIGLESS_SLURM_CONF "/run/slurm/conf/slurm.conf"
#define MOST_NESTED_INCLUDES 8

char **conf_read_lines(const char *path, GError **error)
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

char *conf_split_line(char *line)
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

/* As in Slurm, a later line wins, and includes are relative to slurm.conf. */
static void read_slurm_conf(const char *main_path, const char *path, int depth, GHashTable *values)
{
    g_auto(GStrv) lines = conf_read_lines(path, NULL);
    for (char **line = lines; line && *line; line++) {
        if (g_ascii_strncasecmp(*line, "include", 7) == 0 && g_ascii_isspace((*line)[7])) {
            g_autofree char *included = beside(main_path, g_strchug(*line + 7));
            if (depth < MOST_NESTED_INCLUDES)
                read_slurm_conf(main_path, included, depth + 1, values);
        } else if (**line) {
            const char *value = conf_split_line(*line);
            g_hash_table_insert(values, g_ascii_strdown(*line, -1), g_strdup(value));
        }
    }
}

GHashTable *slurm_conf_read(void)
{
    GHashTable *values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *path = slurm_conf_path();
    read_slurm_conf(path, path, 0, values);
    return values;
}

char *slurm_conf_neighbour(const char *name)
{
    g_autofree char *slurm_path = slurm_conf_path();
    g_autofree char *directory = g_path_get_dirname(slurm_path);
    return g_build_filename(directory, name, NULL);
}
