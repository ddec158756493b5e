/* --where: whatever is accepted must be a query that SQLite runs. */
#include "reader/where.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct store *empty;
    g_autoptr(GError) error = NULL;
    if (!empty)
        empty = store_open_temporary(&error);
    g_assert_no_error(error);
    g_autofree char *text = g_strndup((const char *)data, size);
    struct query *query = query_create();
    if (where_parse(text, query, &error)) {
        store_scan(empty, query, NULL, NULL, &error);
        g_assert_no_error(error);
    } else {
        g_assert_nonnull(error);
    }
    query_destroy(query);
    return 0;
}
