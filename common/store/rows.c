#include "common/store/rows.h"

#include <string.h>

#define ENOUGH_BYTES (16 << 20)

static const char DELETE[] = "DELETE FROM jobs WHERE run IN (" LIST_OF("?") ")";

struct rows rows_create(void)
{
    return (struct rows){g_array_new(false, false, sizeof(struct record)),
                         g_array_new(false, false, sizeof(enum origin)),
                         g_array_new(false, false, sizeof(int64_t)), g_string_chunk_new(1024)};
}

void rows_clear(struct rows *rows)
{
    g_array_unref(rows->records);
    g_array_unref(rows->origins);
    g_array_unref(rows->numbers);
    g_string_chunk_free(rows->texts);
}

bool rows_load(struct rows *rows, struct statement *statement, GError **error)
{
    for (size_t bytes = 0; bytes < ENOUGH_BYTES && statement_next(statement, error);) {
        struct record record;
        for (int i = 0; i < FIELD_COUNT; i++)
            column_field(statement, i, &record, &record_fields[i]);
        record_keep_texts(&record, rows->texts);
        bytes += record.per_node ? strlen(record.per_node) : 0;
        enum origin origin = (enum origin)column_integer(statement, FIELD_COUNT);
        int64_t number = column_integer(statement, FIELD_COUNT + 1);
        g_array_append_val(rows->records, record);
        g_array_append_val(rows->origins, origin);
        g_array_append_val(rows->numbers, number);
    }
    return statement_end(statement);
}

bool rows_delete(struct store *store, const int64_t *numbers, size_t count, GError **error)
{
    return database_run_for_list(store, DELETE, numbers, count, error);
}
