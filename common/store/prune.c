#include "common/store/prune.h"

#include "common/store/rollup_groups.h"
#include "common/store/rollup_write.h"
#include "common/store/rows.h"

static const char OLDEST[] =
    SELECT_ROWS "WHERE end_time < ?1 AND +run <= ?2 ORDER BY end_time LIMIT 8000";

static bool raise_mark(struct store *store, const char *name, int64_t value, bool even_if_unset,
                       GError **error)
{
    int64_t stored;
    return store_get_mark(store, name, &stored, error) &&
           (stored >= value || (!known(stored) && !even_if_unset) ||
            store_set_mark(store, name, value, error));
}

/* So that neither the recorder nor a feed brings the runs back, and no row's number is used twice.
 */
static bool set_floors(struct store *store, int64_t before, GError **error)
{
    int64_t last_row;
    return raise_mark(store, MARK_PRUNED_BEFORE, before, true, error) &&
           raise_mark(store, MARK_RECORDING_SINCE, before, false, error) &&
           store_last_row(store, &last_row, error) &&
           raise_mark(store, MARK_LAST_ROW_AT_PRUNING, last_row, true, error);
}

bool store_prune_some(struct store *store, int64_t before, int64_t last_row, int64_t *deleted,
                      GError **error)
{
    if (!store_begin(store, error) || !set_floors(store, before, error) ||
        !rollup_groups_heed_pruning(store, error))
        return false;
    AUTO_ROWS rows = rows_create();
    struct statement *oldest = database_statement(store, OLDEST, error);
    bind_integer(oldest, 1, before);
    bind_integer(oldest, 2, last_row);
    if (!rows_load(&rows, oldest, error))
        return false;
    for (guint i = 0; i < rows.records->len; i++)
        if (!rollup_count(store, &g_array_index(rows.records, struct record, i), -1, error))
            return false;
    *deleted = rows.records->len;
    return rows_delete(store, (int64_t *)rows.numbers->data, rows.numbers->len, error) &&
           (*deleted > 0 || rollup_groups_drop_empty(store, error)) && store_commit(store, error);
}
