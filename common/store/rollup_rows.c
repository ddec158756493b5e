#include "common/store/rollup_rows.h"

static const char IN_RANGE[] = "SELECT key, totals FROM rollups WHERE key >= ?1 AND key < ?2";
static const char AT[] = "SELECT key, totals FROM rollups WHERE key IN (" LIST_OF("?") ")";
static const char SET[] = "INSERT OR FAIL INTO rollups SELECT * FROM (VALUES " LIST_OF(
    "(?,?)") ") AS changed"
             " WHERE column1 IS NOT NULL ON CONFLICT (key) DO UPDATE SET totals = excluded.totals";
static const char ADD[] = "INSERT OR FAIL INTO rollups VALUES " LIST_OF("(?,?)");
static const char FIRST_FROM[] = "SELECT min(key) FROM rollups WHERE key >= ?1";
static const char DELETE[] = "DELETE FROM rollups WHERE key IN (" LIST_OF("?") ")";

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
    bind_list(statement, keys, count);
    return visit_rows(statement, visit, context, error);
}

bool rollup_rows_first_from(struct store *store, int64_t key, int64_t *first, GError **error)
{
    struct statement *statement = database_statement(store, FIRST_FROM, error);
    bind_integer(statement, 1, key);
    bool asked = statement_integer(statement, first, error);
    *first = known_or(*first, INT64_MAX);
    return asked;
}

bool rollup_rows_set(struct store *store, const int64_t *keys, const struct totals *totals,
                     size_t count, bool all_new, GError **error)
{
    size_t staying = 0;
    for (size_t i = 0; i < count; i++)
        staying += totals[i].runs != 0;
    uint8_t packed[LIST_LENGTH][MOST_PACKED_BYTES];
    int64_t emptied[LIST_LENGTH];
    size_t empty_count = 0;
    struct statement *statement =
        database_statement(store, all_new && staying == LIST_LENGTH ? ADD : SET, error);
    for (size_t i = 0; i < LIST_LENGTH; i++) {
        bool stays = i < count && totals[i].runs != 0;
        bind_integer(statement, 2 * (int)i + 1, stays ? keys[i] : UNKNOWN);
        bind_bytes(statement, 2 * (int)i + 2, packed[i],
                   stays ? totals_pack(&totals[i], packed[i]) : 0);
        if (i < count && !stays)
            emptied[empty_count++] = keys[i];
    }
    if (!statement_run(statement, error))
        return false;
    return empty_count == 0 || database_run_for_list(store, DELETE, emptied, empty_count, error);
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
