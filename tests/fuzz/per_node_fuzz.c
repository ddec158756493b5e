/* The input as a per_node field, which an imported file can fill with anything. */
#include "common/nodes/per_node.h"
#include "tests/fuzz/fuzz.h"

static void check_node(const struct node_use *use, const struct node_rates *rates,
                       G_GNUC_UNUSED void *context)
{
    g_assert_true(strlen(use->node) <= LONGEST_NODE_NAME && g_utf8_validate(use->node, -1, NULL));
#define X(name) g_assert_false(use->name < 0 || isinf(use->name));
    NODE_FIGURES(X)
#undef X
    g_assert_true(use->gpu_count >= 0 && use->gpu_count <= MOST_GPUS);
    for (int i = 0; i < use->gpu_count; i++)
        g_assert_true(use->gpus[i].gap == GAP_NONE || gpu_gap_meaning(use->gpus[i].gap));
    for (int series = 0; series < SERIES_COUNT; series++) {
        g_assert_true(rates->counts[series] <= TIMELINE_BUCKETS);
        for (int i = 0; i < rates->counts[series]; i++)
            g_assert_true(isfinite(rates->values[series][i]) && rates->step >= 1);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    per_node_read(text, check_node, NULL);
    return 0;
}
