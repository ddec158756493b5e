/* Lists of job ids and output files' names. */
#include "reader/filter.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(struct job_id));
    g_autoptr(GError) error = NULL;
    bool read = filter_read_ids(text, ids, &error);
    g_assert_true(read ? ids->len > 0 : error != NULL);
    for (guint i = 0; i < ids->len; i++) {
        const struct job_id *id = &g_array_index(ids, struct job_id, i);
        g_assert_true(id->base >= 0 && id->base <= UINT32_MAX);
        g_assert_true((id->part == NO_PART) == !id->separator);
    }
    return 0;
}
