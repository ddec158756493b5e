#include "common/store/feed.h"

#include "common/store/rows.h"

static const char NEXT_ROWS[] = SELECT_ROWS "WHERE run > ?1 ORDER BY run LIMIT 10000";
static const char THROUGH[] = "SELECT through FROM feeds WHERE store_id = ?1";
static const char NOTE[] =
    "INSERT INTO feeds VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (store_id) DO UPDATE"
    " SET through = ?2, cluster = ?3, host = ?4, heard_at = ?5";
static const char LIST[] = "SELECT * FROM feeds ORDER BY cluster, heard_at DESC";

static bool ask_received(struct store *store, const struct feed *feed, int64_t *row, GError **error)
{
    struct statement *statement = database_statement(store, THROUGH, error);
    bind_integer(statement, 1, feed->store_id);
    return statement_integer(statement, row, error);
}

bool feed_resume(struct feed *feed, struct store *from, struct store *to, GError **error)
{
    int64_t sent, received;
    if (!store_get_mark(from, MARK_STORE_ID, &feed->store_id, error) ||
        !store_get_mark(from, MARK_FED_THROUGH, &sent, error) ||
        !ask_received(to, feed, &received, error))
        return false;
    feed->through = MAX(0, MIN(sent, received));
    to->forgives_zones = true; /* nobody is there to set TZ */
    return true;
}

/* A restore need not break the connection, and outdates all that is remembered about the store. */
static bool check_not_restored(struct store *store, const struct feed *feed, GError **error)
{
    int64_t received;
    return ask_received(store, feed, &received, error) &&
           (known_or(received, 0) >= feed->through ||
            fail(error, "%s has lost records that it was sent, as after a restore", store->name));
}

static bool note(struct store *store, const struct feed *feed, GError **error)
{
    struct statement *statement = database_statement(store, NOTE, error);
    bind_integer(statement, 1, feed->store_id);
    bind_integer(statement, 2, feed->through);
    bind_text(statement, 3, feed->cluster);
    bind_text(statement, 4, feed->host);
    bind_integer(statement, 5, feed->heard_at);
    return statement_run(statement, error);
}

static bool put_unpruned(struct store *store, struct rows *rows, GError **error)
{
    int64_t floor, outcomes[PUT_OUTCOME_COUNT] = {0};
    if (!store_get_mark(store, MARK_PRUNED_BEFORE, &floor, error))
        return false;
    struct record *records = (struct record *)rows->records->data;
    enum origin *origins = (enum origin *)rows->origins->data;
    size_t kept = 0;
    for (guint i = 0; i < rows->records->len; i++) {
        if (known(records[i].end_time) && records[i].end_time < floor)
            continue;
        records[kept] = records[i];
        origins[kept++] = origins[i];
    }
    return store_put_many(store, records, origins, kept, outcomes, error);
}

bool feed_send(struct feed *feed, struct store *from, struct store *to, bool *more, GError **error)
{
    AUTO_ROWS rows = rows_create();
    struct statement *next = database_statement(from, NEXT_ROWS, error);
    bind_integer(next, 1, feed->through);
    if (!rows_load(&rows, next, error))
        return false;
    struct feed after = *feed;
    after.heard_at = time(NULL);
    if ((*more = rows.numbers->len > 0))
        after.through = g_array_index(rows.numbers, int64_t, rows.numbers->len - 1);
    if (!store_begin(to, error) || !check_not_restored(to, feed, error) ||
        !put_unpruned(to, &rows, error) || !note(to, &after, error) || !store_commit(to, error))
        return false;
    *feed = after;
    return true;
}

bool feed_list(struct store *store, feed_visitor_f visit, void *context, GError **error)
{
    struct statement *row = database_statement(store, LIST, error);
    while (statement_next(row, error))
        visit(&(struct feed){column_integer(row, 0), column_integer(row, 1), column_text(row, 2),
                             column_text(row, 3), column_integer(row, 4)},
              context);
    return statement_end(row);
}
