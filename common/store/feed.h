/* Copies one store's new and amended runs to another, which may take them from several. A row's
 * number grows with every change, so one number says how far the copying has got. */
#pragma once

#include "common/store/store.h"

/* In the store that is copied: a random number that names it, and its last row that was sent. */
#define MARK_STORE_ID "store_id"
#define MARK_FED_THROUGH "fed_through"

/* A feed with nothing to send says so this often. */
#define FEED_BEAT_SECONDS 60

struct feed {
    int64_t store_id, through;
    const char *cluster, *host;
    int64_t heard_at;
};

/* Where to go on from. Either store may have been restored from a backup, so the earlier of their
 * two accounts holds. */
bool feed_resume(struct feed *feed, struct store *from, struct store *to, GError **error);

/* Commits one batch, or with nothing to send only the time. Sets *more if it sent any. */
bool feed_send(struct feed *feed, struct store *from, struct store *to, bool *more, GError **error);

typedef void (*feed_visitor_f)(const struct feed *feed, void *context);

/* The stores that have fed this one, by cluster and then the latest heard from first. */
bool feed_list(struct store *store, feed_visitor_f visit, void *context, GError **error);
