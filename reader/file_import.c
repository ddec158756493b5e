#include "reader/file_import.h"

#include "common/import/import.h"
#include "reader/human.h"
#include "reader/progress.h"
#include "reader/writer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define RUNS_PER_PROGRESS 64
#define MOST_COMPLAINTS 1000

struct reading {
    const char *name;
    struct writer *writer;
    const char *assumed_cluster; /* until it has been announced */
    int64_t runs, complaints, without_end;
};

static bool take(void *context, const struct record *record, enum origin origin, GError **error)
{
    struct reading *reading = context;
    reading->without_end += !known(record->end_time);
    if (record->cluster == reading->assumed_cluster) {
        print_remark("%s names no cluster; taking it to be from %s", reading->name,
                     record->cluster);
        reading->assumed_cluster = NULL;
    }
    if (++reading->runs % RUNS_PER_PROGRESS == 0)
        progress_show("%" PRId64 " runs read", reading->runs);
    return writer_add(reading->writer, record, origin) || fail(error, "storing failed");
}

static void complain(void *context, int64_t line, const char *reason)
{
    struct reading *reading = context;
    progress_clear();
    if (++reading->complaints <= MOST_COMPLAINTS)
        print_remark("%s:%" PRId64 ": %s", reading->name, line, reason);
    else if (reading->complaints == MOST_COMPLAINTS + 1)
        print_remark("%s: further bad rows are only counted", reading->name);
}

static bool describe_site(const struct options *options, struct import *import, GError **error)
{
    static const char *const gatherers[] = {
        [GATHERER_NONE] = "none", [GATHERER_LINUX] = "linux", [GATHERER_CGROUP] = "cgroup"};
    for (enum gatherer kind = GATHERER_NONE; options->gatherer && kind <= GATHERER_CGROUP; kind++)
        if (g_str_has_suffix(options->gatherer, gatherers[kind]))
            import->site.gatherer = kind;
    if (options->gatherer && import->site.gatherer == GATHERER_UNKNOWN)
        return fail_as(error, ERROR_USAGE, "--gatherer is cgroup, linux or none, not '%s'",
                       options->gatherer);
    return options_number("threads-per-core", options->threads_per_core, 1, 64,
                          &import->threads_per_core, error);
}

static bool import_path(struct store *store, struct import import, bool assumed, const char *path,
                        struct import_totals *totals, GError **error)
{
    bool standard = strcmp(path, "-") == 0;
    int descriptor = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_errno(error, "cannot read %s", path);
    struct input *input = input_open(descriptor);
    struct reading reading = {standard ? "standard input" : path, writer_start(store),
                              .assumed_cluster = assumed ? import.cluster : NULL};
    import.context = &reading;
    import_file(&import, input, error);
    input_close(input);

    GError *not_stored = NULL;
    if (!writer_finish(reading.writer, totals->outcomes, &not_stored)) {
        g_clear_error(error);
        g_propagate_error(error, not_stored);
    }
    progress_clear();
    g_prefix_error(error, "%s: ", reading.name);
    if (import.stray_steps > 0)
        print_remark("%s: skipped %" PRId64 " step%s with no job row", reading.name,
                     import.stray_steps, plural(import.stray_steps));
    totals->unfinished_jobs += import.unfinished_jobs;
    totals->without_end += reading.without_end;
    totals->bad_rows += import.bad_rows;
    return !*error;
}

bool file_import(struct store *store, const struct options *options, char **paths, size_t count,
                 struct import_totals *totals, GError **error)
{
    struct import import = {.threads_per_core = UNKNOWN,
                            .columns = options->columns,
                            .take = take,
                            .complain = complain};
    if (!describe_site(options, &import, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *cluster = options->cluster ? g_utf8_make_valid(options->cluster, -1)
                                                    : store_only_cluster(store, error);
        import.cluster = cluster;
        if (!cluster ||
            !import_path(store, import, !options->cluster && *cluster, paths[i], totals, error))
            return false;
    }
    return true;
}

bool import_had_no_bad_rows(int64_t bad_rows, GError **error)
{
    return bad_rows == 0 ||
           fail(error, "%" PRId64 " row%s could not be read", bad_rows, plural(bad_rows));
}
