#include "plugin/recorder/mirror.h"

#include "common/conf_file.h"
#include "common/store/feed.h"
#include "plugin/recorder/say.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PASSWORD_FILE "jobeff.pgpass"
#define PAUSE G_TIME_SPAN_SECOND

/* Between batches, for other clusters' turns and the local recorder's. */
#define GAP (10 * G_TIME_SPAN_MILLISECOND)

struct mirror {
    char *directory, *url, *password_file;
    struct store *remote;
    struct feed feed;
    struct trouble trouble;
    GMutex lock; /* over the report */
    struct mirror_report report;
};

/* jobeff.conf is for all to read, and libpq's errors can quote parts of a URL. */
static bool check_password(const struct mirror *mirror, GError **error)
{
    const char *user = strstr(mirror->url, "//"), *at = strrchr(mirror->url, '@');
    if (!store_is_remote(mirror->url))
        return fail(error, "Postgres= in jobeff.conf must be like postgresql://USER@HOST/DATABASE");
    if ((at && memchr(user, ':', (size_t)(at - user))) || strstr(mirror->url, "password="))
        return fail(error, "Postgres= in jobeff.conf must hold no password: put it in %s",
                    mirror->password_file);
    struct stat status;
    if (stat(mirror->password_file, &status) != 0)
        return true;
    return (!(status.st_mode & (S_IRWXG | S_IRWXO)) && access(mirror->password_file, R_OK) == 0) ||
           fail(error, "%s must belong to SlurmUser, with mode 0600", mirror->password_file);
}

static bool resume(struct mirror *mirror, struct store *local, GError **error)
{
    mirror->feed.heard_at = 0;
    if (!mirror->remote && check_password(mirror, error))
        mirror->remote = store_open_remote(mirror->url, mirror->password_file, STORE_WRITE, error);
    return mirror->remote && feed_resume(&mirror->feed, local, mirror->remote, error);
}

/* Only in the store that the batch came from, whose mark was then `marked`. */
static bool note_progress(const struct mirror *mirror, int64_t marked, GError **error)
{
    struct store *local = store_open(mirror->directory, STORE_WRITE, error);
    int64_t id, mark;
    bool noted = local && store_begin(local, error) &&
                 store_get_mark(local, MARK_STORE_ID, &id, error) &&
                 store_get_mark(local, MARK_FED_THROUGH, &mark, error) &&
                 (id != mirror->feed.store_id || mark != marked ||
                  store_set_mark(local, MARK_FED_THROUGH, mirror->feed.through, error)) &&
                 store_commit(local, error);
    store_close(local);
    return noted;
}

/* The local store is opened for each batch, since it may be replaced. Its troubles are the main
 * loop's to report. */
static bool send_batch(struct mirror *mirror, bool *more, GError **error)
{
    struct store *local = store_open(mirror->directory, STORE_READ, NULL);
    int64_t id = UNKNOWN, marked = UNKNOWN, last_row = 0;
    bool sent = true;
    if (local && store_get_mark(local, MARK_STORE_ID, &id, NULL) && known(id) &&
        store_get_mark(local, MARK_FED_THROUGH, &marked, NULL) &&
        store_last_row(local, &last_row, NULL)) {
        /* A restored store has the same id, and will use its rows' numbers again. */
        bool same = id == mirror->feed.store_id && known_or(marked, 0) >= mirror->feed.through;
        sent = (mirror->remote && same) || resume(mirror, local, error);
        if (sent && (last_row > mirror->feed.through ||
                     llabs(time(NULL) - mirror->feed.heard_at) >= FEED_BEAT_SECONDS))
            sent = feed_send(&mirror->feed, local, mirror->remote, more, error);
    }
    store_close(local);
    return sent && (!*more || note_progress(mirror, marked, error));
}

static void *run(void *context)
{
    struct mirror *mirror = context;
    for (;;) {
        g_autoptr(GError) error = NULL;
        bool more = false;
        if (send_batch(mirror, &more, &error)) {
            trouble_end(&mirror->trouble);
        } else {
            g_clear_pointer(&mirror->remote, store_close);
            trouble_report(&mirror->trouble, error);
        }
        g_mutex_lock(&mirror->lock);
        mirror->report.time = time(NULL);
        g_strlcpy(mirror->report.error, error ? error->message : "", sizeof mirror->report.error);
        g_mutex_unlock(&mirror->lock);
        g_usleep(more && !error ? GAP : MAX(PAUSE, mirror->trouble.retry_after));
    }
    return NULL;
}

struct mirror *mirror_start(const char *directory, const char *url, const char *cluster)
{
    struct mirror *mirror = g_new(struct mirror, 1);
    *mirror = (struct mirror){
        g_strdup(directory),
        g_strdup(url),
        slurm_conf_neighbour(PASSWORD_FILE),
        .feed = {.cluster = g_intern_string(cluster), .host = g_get_host_name()},
        .trouble = {.consequence = "records wait in the local database",
                    .ending = "feeding PostgreSQL again"},
        .report = {.time = time(NULL)},
    };
    g_thread_unref(g_thread_new("postgres", run, mirror));
    return mirror;
}

void mirror_describe(struct mirror *mirror, struct mirror_report *report)
{
    g_mutex_lock(&mirror->lock);
    *report = mirror->report;
    g_mutex_unlock(&mirror->lock);
}
