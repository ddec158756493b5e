#include "reader/source.h"

#include "common/settings.h"
#include "common/store/heartbeat.h"
#include "reader/file_import.h"
#include "reader/human.h"
#include "reader/progress.h"

#include <glob.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static const char *chosen_store(const struct options *options)
{
    const char *chosen = options->store ? options->store : g_getenv("JOBEFF_STORE");
    return chosen && *chosen ? chosen : NULL;
}

char *source_location(const struct options *options, bool despite_bad_settings, GError **error)
{
    const char *chosen = chosen_store(options);
    /* Taken for a path, it would be quoted in messages with any password, or even created. */
    if (chosen && !store_is_remote(chosen) &&
        (strstr(chosen, "://") || g_str_has_prefix(chosen, "postgresql:") ||
         g_str_has_prefix(chosen, "postgres:") || strstr(chosen, "password="))) {
        fail_as(error, ERROR_USAGE, "a database is given as postgresql://USER@HOST/DATABASE");
        return NULL;
    }
    if (chosen)
        return g_strdup(chosen);
    struct settings settings;
    bool usable =
        settings_load(&settings, despite_bad_settings ? NULL : error) || despite_bad_settings;
    char *configured = usable ? settings_find_store(&settings) : NULL;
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

static void allow_database_file(char *location)
{
    if (!store_is_remote(location) &&
        (g_str_has_suffix(location, "/" STORE_DATABASE) || strcmp(location, STORE_DATABASE) == 0))
        g_strlcpy(location + strlen(location) - strlen(STORE_DATABASE), ".", 2);
}

bool source_open(struct source *source, const struct options *options, GError **error)
{
    *source = (struct source){0};
    g_autofree char *location = source_location(options, false, error);
    if (!location)
        return false;
    allow_database_file(location);
    bool exists = access(location, F_OK) == 0;
    bool is_file = exists && !g_file_test(location, G_FILE_TEST_IS_DIR);
    if (is_file && !chosen_store(options))
        return fail_as(error, ERROR_NO_STORE,
                       "the configured store, %s, is a file: JobCompLoc must name a directory",
                       location);
    if (is_file || strcmp(location, "-") == 0)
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

/* An older recorder would go on writing its own format into a store that had been migrated. */
static bool check_writable(const char *location, bool may_create, GError **error)
{
    if (may_create && store_is_remote(location))
        return true;
    g_autoptr(GError) unread = NULL;
    struct store *store = store_open(location, STORE_READ, &unread);
    bool would_migrate = store && !store_is_up_to_date(store);
    store_close(store);
    if (unread && !may_create) {
        g_propagate_error(error, g_steal_pointer(&unread));
        return false;
    }
    struct heartbeat heartbeat;
    if (!would_migrate || !heartbeat_read(location, &heartbeat))
        return true;
    if (heartbeat.migrating)
        return fail(error, "the recorder is bringing %s to a new format: try again afterwards",
                    location);
    return fail(error,
                "an older jobeff is still recording to %s: restart slurmctld, or jobeff-recorder, "
                "first",
                location);
}

static void show_migration(int64_t runs, G_GNUC_UNUSED void *unused)
{
    progress_show("bringing the store to a new format: %" PRId64 " runs done", runs);
}

struct store *source_open_to_write(const struct options *options, bool may_create, GError **error)
{
    g_autofree char *location = source_location(options, false, error);
    if (!location)
        return NULL;
    allow_database_file(location);
    if (strcmp(location, "-") == 0 || g_file_test(location, G_FILE_TEST_IS_REGULAR)) {
        fail_as(error, ERROR_USAGE,
                "this needs a directory or a URL as its --store, and %s is a file", location);
        return NULL;
    }
    if (!check_writable(location, may_create, error))
        return NULL;
    store_watch_migrations(show_migration, NULL);
    struct store *store = store_open(location, STORE_WRITE, error);
    progress_clear();
    return store;
}

bool source_close(struct source *source, GError **error)
{
    store_close(source->store);
    return !*error && import_had_no_bad_rows(source->bad_rows, error);
}
