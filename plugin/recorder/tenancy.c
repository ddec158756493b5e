#include "plugin/recorder/tenancy.h"

#include "common/store/feed.h"
#include "common/store/heartbeat.h"

#include <unistd.h>

/* During a reconfigure the old slurmctld's recorder lives on for a moment. */
#define HANDOVER_LIMIT (10 * G_TIME_SPAN_SECOND)

static bool take_lock(struct tenancy *tenancy, GError **error)
{
    if (tenancy->lock >= 0 && heartbeat_lock_holds(tenancy->directory, tenancy->lock))
        return true;
    if (tenancy->lock >= 0)
        close(tenancy->lock);
    tenancy->lock = -1;
    if (!store_prepare_directory(tenancy->directory, error))
        return false;
    tenancy->lock = heartbeat_lock(tenancy->directory, error);
    if (tenancy->lock >= 0 || *error) {
        tenancy->locked_out_since = 0;
        return !*error;
    }
    if (!tenancy->locked_out_since)
        tenancy->locked_out_since = g_get_monotonic_time();
    if (g_get_monotonic_time() - tenancy->locked_out_since > HANDOVER_LIMIT)
        fail(error, "another recorder is writing to %s", tenancy->directory);
    return false;
}

static struct stat database_file(const struct tenancy *tenancy)
{
    g_autofree char *path = g_build_filename(tenancy->directory, STORE_DATABASE, NULL);
    struct stat status;
    return stat(path, &status) == 0 ? status : (struct stat){0};
}

static bool is_still_unusable(struct tenancy *tenancy)
{
    struct stat now = database_file(tenancy), then = tenancy->unusable_file;
    if (now.st_ino != then.st_ino || now.st_mtim.tv_sec != then.st_mtim.tv_sec ||
        now.st_mtim.tv_nsec != then.st_mtim.tv_nsec)
        g_clear_error(&tenancy->unusable);
    return tenancy->unusable;
}

static bool set_once(struct store *store, const char *mark, int64_t value, GError **error)
{
    int64_t stored;
    return store_get_mark(store, mark, &stored, error) &&
           (known(stored) ||
            (store_begin(store, error) && store_set_mark(store, mark, value, error) &&
             store_commit(store, error)));
}

bool tenancy_open(struct tenancy *tenancy, GError **error)
{
    if (!take_lock(tenancy, error))
        return false;
    if (tenancy->store)
        return true;
    if (is_still_unusable(tenancy)) {
        *error = g_error_copy(tenancy->unusable);
        return false;
    }
    tenancy->store = store_open(tenancy->directory, STORE_WRITE, error);
    int64_t random_id = (int64_t)g_random_int() << 31 ^ g_random_int();
    return tenancy->store &&
           set_once(tenancy->store, MARK_RECORDING_SINCE, tenancy->since, error) &&
           set_once(tenancy->store, MARK_STORE_ID, random_id, error);
}

void tenancy_close(struct tenancy *tenancy, const GError *cause)
{
    g_clear_pointer(&tenancy->store, store_close);
    if (cause && cause->code == ERROR_STORE_UNUSABLE && !tenancy->unusable) {
        tenancy->unusable = g_error_copy(cause);
        tenancy->unusable_file = database_file(tenancy);
    }
}
