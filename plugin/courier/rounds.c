#include "plugin/courier/rounds.h"

#include "common/nodes/summary.h"
#include "plugin/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#define USUAL_PAUSE_MS 2000
#define LONGEST_PAUSE_MS 15000
#define LEFTOVER_AFTER_SECONDS 86400

static bool has_reader(const char *fifo)
{
    int file = open(fifo, O_WRONLY | O_NONBLOCK);
    return file >= 0 ? close(file) == 0 : errno != ENXIO;
}

/* Only the plugin's own files, in case the directory has other uses. */
static bool is_stale(const char *path)
{
    struct stat status;
    int64_t age = lstat(path, &status) == 0 ? time(NULL) - status.st_mtime : 0;
    if (g_str_has_suffix(path, SUFFIX_SUMMARY))
        return age > SUMMARY_LIFE_SECONDS;
    return age > LEFTOVER_AFTER_SECONDS &&
           (g_str_has_suffix(path, SUFFIX_GPUS) || g_str_has_suffix(path, SUFFIX_PARTIAL) ||
            (g_str_has_suffix(path, SUFFIX_READINGS) && !has_reader(path)));
}

static bool slurmd_lives_after(int milliseconds)
{
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, milliseconds) <= 0;
}

static bool make_round(const struct destination *destination, const char *spool, GError **error)
{
    if (!spool_enter(spool, error))
        return false;
    g_autoptr(GDir) listing = g_dir_open(".", 0, error);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (is_stale(name))
            unlink(name);
        else if (g_str_has_suffix(name, SUFFIX_SUMMARY))
            g_ptr_array_add(paths, g_strdup(name));
    }
    /* From anywhere, so that one that is always refused does not hold up the rest. */
    guint first = g_random_int();
    for (guint i = 0; i < paths->len && slurmd_lives_after(0); i++)
        if (!deliver(destination, paths->pdata[(first % paths->len + i) % paths->len], error))
            return false;
    return listing != NULL;
}

void rounds_make(const struct destination *destination, const char *spool)
{
    g_autofree char *trouble = NULL;
    openlog("jobeff-courier", LOG_PID, LOG_DAEMON);
    /* At random, so that nodes do not all come back at once. */
    for (int pause = USUAL_PAUSE_MS; slurmd_lives_after(g_random_int_range(pause / 2, pause));) {
        g_autoptr(GError) error = NULL;
        pause = make_round(destination, spool, &error) ? USUAL_PAUSE_MS
                                                       : MIN(pause * 3 / 2, LONGEST_PAUSE_MS);
        const char *cause = error ? error->message : NULL;
        if (g_strcmp0(cause, trouble) == 0)
            continue;
        if (cause)
            syslog(LOG_WARNING, "summaries wait in %s: %s", spool, cause);
        else
            syslog(LOG_INFO, "no summary is waiting any more");
        g_free(trouble);
        trouble = g_strdup(cause);
    }
}
