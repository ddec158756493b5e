#include "reader/source.h"

#include "common/settings.h"
#include "reader/file_import.h"
#include "reader/human.h"

#include <glob.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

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

static bool load_files(struct source *source, const struct options *options, char **paths,
                       size_t count, GError **error)
{
    struct import_totals totals = {0};
    source->is_file = true;
    source->store = store_open_temporary(error);
    bool loaded =
        source->store && file_import(source->store, options, paths, count, &totals, error);
    if (totals.unfinished_jobs > 0)
        print_remark("left out %" PRId64 " job%s that had not ended", totals.unfinished_jobs,
                     plural(totals.unfinished_jobs));
    if (totals.without_end > 0 && (options->start || options->end))
        print_remark("-S and -E leave out %" PRId64 " run%s with no End", totals.without_end,
                     plural(totals.without_end));
    source->bad_rows = totals.bad_rows;
    return loaded;
}

bool source_open(struct source *source, const struct options *options, GError **error)
{
    *source = (struct source){0};
    g_autofree char *location = source_location(options, error);
    if (!location)
        return false;
    if (g_str_has_suffix(location, "/" STORE_DATABASE) || strcmp(location, STORE_DATABASE) == 0)
        g_strlcpy(location + strlen(location) - strlen(STORE_DATABASE), ".", 2);
    bool exists = access(location, F_OK) == 0;
    if (strcmp(location, "-") == 0 || (exists && !g_file_test(location, G_FILE_TEST_IS_DIR)))
        return load_files(source, options, &location, 1, error);

    /* A pattern names a log together with its rotations. */
    glob_t matches;
    if (!exists && glob(location, 0, NULL, &matches) == 0) {
        bool loaded = load_files(source, options, matches.gl_pathv, matches.gl_pathc, error);
        globfree(&matches);
        return loaded;
    }
    if (options->columns || options->cluster || options->threads_per_core || options->gatherer)
        return fail_as(error, ERROR_USAGE,
                       "--columns, --cluster, --threads-per-core and --gatherer describe a file; "
                       "to choose a cluster, use -M");
    return (source->store = store_open(location, STORE_READ, error)) &&
           store_hold_still(source->store, error);
}

bool source_close(struct source *source, GError **error)
{
    store_close(source->store);
    return !*error && import_had_no_bad_rows(source->bad_rows, error);
}
