#include "common/store/rollup_rows.h"

G_STATIC_ASSERT(KEYS_PER_READ == 4 * 4 * 4);

static const char IN_RANGE[] = "SELECT key, totals FROM rollups WHERE key >= ?1 AND key < ?2";
static const char AT[] =
    "SELECT key, totals FROM rollups WHERE key IN (" FOUR_TIMES(FOUR_TIMES(FOUR_TIMES("?"))) ")";
static const char SET[] =
    "INSERT INTO rollups VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET totals = excluded.totals";
static const char DELETE[] = "DELETE FROM rollups WHERE key = ?1";

static bool visit_rows(struct statement *statement, rollup_visitor_f visit, void *context,
                       GError **error)
{
    bool going = true;
    while (going && statement_next(statement, error)) {
        size_t length;
        const uint8_t *packed = statement->engine->read_bytes(statement, 1, &length);
        going = visit(column_integer(statement, 0), packed, length, context, error);
    }
    return statement_end(statement) && going;
}

bool rollup_rows_in_range(struct store *store, int64_t first, int64_t end, rollup_visitor_f visit,
                          void *context, GError **error)
{
    struct statement *statement = database_statement(store, IN_RANGE, error);
    bind_integer(statement, 1, first);
    bind_integer(statement, 2, end);
    return visit_rows(statement, visit, context, error);
}

bool rollup_rows_at(struct store *store, const int64_t *keys, size_t count, rollup_visitor_f visit,
                    void *context, GError **error)
{
    struct statement *statement = database_statement(store, AT, error);
    for (size_t i = 0; i < KEYS_PER_READ; i++)
        bind_integer(statement, (int)i + 1, i < count ? keys[i] : UNKNOWN);
    return visit_rows(statement, visit, context, error);
}

bool rollup_row_set(struct store *store, int64_t key, const struct totals *totals, GError **error)
{
    struct statement *statement = database_statement(store, totals->runs ? SET : DELETE, error);
    uint8_t bytes[MOST_PACKED_BYTES];
    bind_integer(statement, 1, key);
    if (totals->runs)
        bind_bytes(statement, 2, bytes, totals_pack(totals, bytes));
    return statement_run(statement, error);
}

bool rollup_unpack(struct store *store, const uint8_t *packed, size_t length, struct totals *sum,
                   int sign, GError **error)
{
    return totals_add_packed(sum, packed, length, sign) ||
           fail_as(
               error, ERROR_STORE_UNUSABLE,
               "%s is damaged (a rollup cannot be read) and is left untouched: restore a backup",
               store->name);
}
