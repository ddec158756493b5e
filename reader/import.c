/* jobeff import: history from files or slurmdbd. */
#include "reader/backfill.h"
#include "reader/commands.h"
#include "reader/human.h"
#include "reader/source.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static bool check_usage(const struct options *options, GError **error)
{
    bool about_files = options->operand_count > 0 || options->columns ||
                       options->threads_per_core || options->gatherer || options->cluster;
    if (options->slurmdbd && about_files)
        return fail_as(
            error, ERROR_USAGE,
            "--slurmdbd takes no files, nor options that describe one; to choose clusters, use -M");
    if (options->slurmdbd && !options->start)
        return fail_as(error, ERROR_USAGE, "--slurmdbd needs -S");
    if (options->slurmdbd && g_strcmp0(options->clusters, "all") == 0)
        return fail_as(error, ERROR_USAGE, "with --slurmdbd, -M needs the clusters' names");
    if (!options->slurmdbd && (options->start || options->end || options->clusters))
        return fail_as(error, ERROR_USAGE,
                       "-S, -E and -M go with --slurmdbd; a file is imported whole");
    if (!options->slurmdbd && options->operand_count == 0 && isatty(STDIN_FILENO))
        return fail_as(error, ERROR_USAGE, "give files, pipe one in, or use --slurmdbd");
    return true;
}

static bool import_from_slurmdbd(struct store *store, const struct options *options,
                                 struct window window, struct import_totals *totals, GError **error)
{
    if (!options->clusters)
        return backfill(store, NULL, window, totals, error);
    g_auto(GStrv) clusters = g_strsplit(options->clusters, ",", -1);
    for (char **cluster = clusters; *cluster; cluster++)
        if (!backfill(store, *cluster, window, totals, error))
            return false;
    return true;
}

bool command_import(const struct options *options, GError **error)
{
    struct window window;
    if (!check_usage(options, error) || !window_parse(options, &window, error))
        return false;
    struct store *store = source_open_to_write(options, true, error);
    if (!store)
        return false;

    struct import_totals totals = {0};
    if (options->slurmdbd)
        import_from_slurmdbd(store, options, window, &totals, error);
    else if (options->operand_count > 0)
        file_import(store, options, options->operands, (size_t)options->operand_count, &totals,
                    error);
    else
        file_import(store, options, (char *[]){"-"}, 1, &totals, error);
    store_close(store);
    const int64_t *runs = totals.outcomes;
    if (!*error || runs[PUT_ADDED] + runs[PUT_AMENDED] > 0)
        print_remark("%" PRId64 " run%s added, %" PRId64 " amended, %" PRId64
                     " already stored, %" PRId64 " unfinished skipped",
                     runs[PUT_ADDED], plural(runs[PUT_ADDED]), runs[PUT_AMENDED],
                     runs[PUT_UNCHANGED], totals.unfinished_jobs);
    return !*error && import_had_no_bad_rows(totals.bad_rows, error);
}
