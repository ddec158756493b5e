#include "common/store/rollup_rows.h"

#include <string.h>

#define FOUR(text) text "," text "," text "," text
G_STATIC_ASSERT(KEYS_PER_READ == 4 * 4 * 4);

static const char IN_RANGE[] = "SELECT key, totals FROM rollups WHERE key >= ?1 AND key < ?2";
static const char AT[] = "SELECT key, totals FROM rollups WHERE key IN (" FOUR(FOUR(FOUR("?"))) ")";
static const char SET[] =
    "INSERT INTO rollups VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET totals = excluded.totals";
static const char DELETE[] = "DELETE FROM rollups WHERE key = ?1";

static bool visit_rows(struct store *store, sqlite3_stmt *statement, rollup_visitor_f visit,
                       void *context, GError **error)
{
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        sqlite3_value *totals = sqlite3_column_value(statement, 1);
        const uint8_t *packed = sqlite3_value_blob(totals);
        if (!visit(sqlite3_column_int64(statement, 0), packed, (size_t)sqlite3_value_bytes(totals),
                   context, error))
            break;
    }
    bool read = status == SQLITE_DONE || (status != SQLITE_ROW && database_fail(store, error));
    sqlite3_reset(statement);
    return read;
}

bool rollup_rows_in_range(struct store *store, int64_t first, int64_t end, rollup_visitor_f visit,
                          void *context, GError **error)
{
    sqlite3_stmt *statement = database_statement(store, IN_RANGE, error);
    if (!statement)
        return false;
    sqlite3_bind_int64(statement, 1, first);
    sqlite3_bind_int64(statement, 2, end);
    return visit_rows(store, statement, visit, context, error);
}

bool rollup_rows_at(struct store *store, const int64_t *keys, size_t count, rollup_visitor_f visit,
                    void *context, GError **error)
{
    sqlite3_stmt *statement = database_statement(store, AT, error);
    if (!statement)
        return false;
    for (size_t i = 0; i < KEYS_PER_READ; i++)
        database_bind_integer(statement, (int)i + 1, i < count ? keys[i] : UNKNOWN);
    return visit_rows(store, statement, visit, context, error);
}

bool rollup_row_set(struct store *store, int64_t key, const struct totals *totals, GError **error)
{
    sqlite3_stmt *statement = database_statement(store, totals->runs ? SET : DELETE, error);
    if (!statement)
        return false;
    uint8_t bytes[MOST_PACKED_BYTES];
    sqlite3_bind_int64(statement, 1, key);
    if (totals->runs)
        sqlite3_bind_blob(statement, 2, bytes, (int)totals_pack(totals, bytes), SQLITE_STATIC);
    return database_finish(store, statement, error);
}

bool rollup_unpack(struct store *store, const uint8_t *packed, size_t length, struct totals *sum,
                   int sign, GError **error)
{
    return totals_add_packed(sum, packed, length, sign) ||
           fail_as(
               error, ERROR_STORE_UNUSABLE,
               "%s is damaged (a rollup cannot be read) and is left untouched: restore a backup",
               store->path);
}
