/* Each line as one node's summary, carried through to the record's per_node field and back. */
#include "common/nodes/merge.h"
#include "common/nodes/per_node.h"
#include "tests/fuzz/fuzz.h"

#include <json.h>

static void expect_node(const struct node_use *use, G_GNUC_UNUSED const struct node_rates *rates,
                        void *context)
{
    const struct summary **next = context;
    g_assert_cmpstr(use->node, ==, (*next)->use.node);
    g_assert_cmpint(use->gpu_count, ==, (*next)->use.gpu_count);
    ++*next;
}

static void assert_json(const char *text)
{
    json_tokener *parser = json_tokener_new();
    json_tokener_set_flags(parser, JSON_TOKENER_STRICT);
    json_object *value = json_tokener_parse_ex(parser, text, -1);
    g_assert_nonnull(value);
    json_object_put(value);
    json_tokener_free(parser);
}

static void merge(struct summary *summaries, size_t count)
{
    struct run *run = run_create();
    struct record *record = &run->job;
    record->state = "COMPLETED";
    record->start_time = 1700000000;
    record->end_time = 1700000100;
    record->elapsed_seconds = 90;
    record->nodes = record->cpus = (int64_t)count;
    record->memory_bytes = 100 * MIB;
    g_autoptr(GString) per_node = g_string_new(NULL);
    record_merge_nodes(record, summaries, count, per_node);
    assert_json(record->per_node);
    g_assert_false(isinf(record->cpu_peak_cores) || isinf(record->gpu_utilization_mean));
    const struct summary *next = summaries;
    per_node_read(record->per_node, expect_node, &next);
    g_assert_true(next == summaries + count);
    run_destroy(run);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GArray) summaries = g_array_new(false, false, sizeof(struct summary));
    for (const char *start = text, *end; *start; start = end) {
        end = strchrnul(start, '\n');
        end += *end == '\n';
        g_autofree char *line = g_strndup(start, (gsize)(end - start));
        struct summary summary;
        if (summary_decode(line, &summary))
            g_array_append_val(summaries, summary);
    }
    if (summaries->len > 0)
        merge((struct summary *)summaries->data, summaries->len);
    return 0;
}
