/* jobeff prune: deletes old records. */
#include "common/store/prune.h"
#include "common/settings.h"
#include "common/store/feed.h"
#include "reader/commands.h"
#include "reader/human.h"
#include "reader/progress.h"
#include "reader/source.h"
#include "reader/window.h"

#include <inttypes.h>

/* The recorder may be waiting for the same store. */
#define GAP_BETWEEN_TRANSACTIONS (10 * G_TIME_SPAN_MILLISECOND)

/* What PostgreSQL has yet to be sent must stay. */
static bool last_row_to_prune(struct store *store, int64_t *last_row, GError **error)
{
    struct settings settings;
    int64_t store_id = UNKNOWN;
    *last_row = INT64_MAX;
    if (settings_load(&settings, error) && settings.postgres &&
        store_get_mark(store, MARK_STORE_ID, &store_id, error) && known(store_id) &&
        store_get_mark(store, MARK_FED_THROUGH, last_row, error))
        *last_row = known_or(*last_row, 0);
    settings_clear(&settings);
    return !*error;
}

static bool prune(struct store *store, int64_t before, GError **error)
{
    int64_t last_row, total = 0, deleted, oldest;
    if (!last_row_to_prune(store, &last_row, error) || !store_prepare_for_bulk(store, error))
        return false;
    while (store_prune_some(store, before, last_row, &deleted, error) && deleted > 0) {
        progress_show("%" PRId64 " runs deleted", total += deleted);
        g_usleep(GAP_BETWEEN_TRANSACTIONS);
    }
    progress_clear();
    if (!*error || total > 0)
        print_remark("deleted %" PRId64 " run%s that ended before %s", total, plural(total),
                     human_time(before).text);
    return !*error && store_nth_end_after(store, -1, 1, &oldest, error) &&
           (!known(oldest) || oldest >= before || last_row == INT64_MAX ||
            fail(error,
                 "kept older runs that PostgreSQL has not been sent yet; see jobeff status"));
}

bool command_prune(const struct options *options, GError **error)
{
    int64_t before;
    if (!options->before)
        return fail_as(error, ERROR_USAGE, "prune needs --before, such as --before now-730days");
    if (!time_parse(options->before, &before, error))
        return false;
    if (before > time(NULL))
        return fail_as(error, ERROR_USAGE, "--before %s is in the future", human_time(before).text);
    struct store *store = source_open_to_write(options, false, error);
    bool pruned = store && prune(store, before, error);
    store_close(store);
    return pruned;
}
