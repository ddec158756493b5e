#include "common/import/import.h"
#include "common/job_id.h"
#include "common/json.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

/* The store relies on the id, and the log on the encoding. */
static bool check_record(void *context, const struct record *record,
                         G_GNUC_UNUSED enum origin origin, G_GNUC_UNUSED GError **error)
{
    struct job_id id;
    const char *rest = job_id_parse(record->id, &id);
    g_assert_true(rest && !*rest);
    GString *line = g_string_truncate(context, 0);
    json_append_record(line, record);
    g_assert_true(g_utf8_validate(line->str, (gssize)line->len, NULL));
    return true;
}

static void check_complaint(G_GNUC_UNUSED void *context, int64_t line, const char *reason)
{
    g_assert_true(line > 0 && *reason);
}

void fuzz_import(const char *columns, const char *bytes, size_t size)
{
    int file = memfd_create("input", 0);
    g_assert_true(pwrite(file, bytes, size, 0) == (ssize_t)size);
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    struct import import = {.cluster = "",
                            .threads_per_core = 2,
                            .columns = columns,
                            .take = check_record,
                            .complain = check_complaint,
                            .context = line};
    struct input *input = input_open(file);
    bool imported = import_file(&import, input, &error);
    g_assert_true(imported == !error);
    input_close(input);
}
