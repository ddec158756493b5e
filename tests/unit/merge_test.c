/* From nodes' summaries to a record. */
#include "common/nodes/merge.h"
#include "tests/unit/unit.h"

#include <string.h>

#define START 1000000

static struct summary nodes[2];

/* Each node is busy on two cores for ten of the forty seconds. */
static void begin(double first_busy_from, double second_busy_from)
{
    for (int i = 0; i < 2; i++) {
        double from = START + (i ? second_busy_from : first_busy_from);
        summary_begin(&nodes[i], 7, i ? "n2" : "n1", START, 10);
        nodes[i].life.to = START + 40;
        nodes[i].use = (struct node_use){
            "n", 20, 2, 10, (i ? 700.0 : 100.0) * MIB, 50.0 * MIB, 0, 3, .gpu_count = 1};
        nodes[i].use.gpus[0] = (struct gpu_use){0, i ? 0 : 0.5, i ? 0 : 1, 1000, 4000, GAP_NONE};
        timeline_spread(&nodes[i].timelines[SERIES_CPU], (struct span){from, from + 10}, 20);
    }
}

static struct record merged(int64_t gpus, int64_t notes)
{
    struct record record;
    record_clear(&record);
    record.start_time = START;
    record.end_time = START + 40;
    record.elapsed_seconds = 40;
    record.cpus = 8;
    record.gpus = gpus;
    record.cpu_seconds = 11;
    record.memory_peak_bytes = 5000 * MIB;
    record.notes = notes;
    g_autoptr(GString) per_node = g_string_new(NULL);
    record_merge_nodes(&record, nodes, 2, per_node);
    record.per_node = g_intern_string(per_node->str);
    return record;
}

TEST(rates_add_up_only_at_the_same_time)
{
    begin(10, 10);
    CHECK_NEAR(merged(2, 0).cpu_peak_cores, 4);
    CHECK_NEAR(merged(2, 0).cpu_peak_efficiency, 0.5);
    begin(10, 30);
    CHECK_NEAR(merged(2, 0).cpu_peak_cores, 2);
    CHECK_NEAR(merged(2, 0).cpu_peak_window_seconds, 10);
}

TEST(figures_replace_accountings_and_its_doubts)
{
    begin(0, 0);
    struct record record =
        merged(2, NOTE_SHORT | NOTE_INCOMPLETE | NOTE_NODES_UNMEASURED | NOTE_MEMORY_ESTIMATED);
    CHECK_NEAR(record.cpu_seconds, 40);
    CU_ASSERT(record.memory_peak_bytes == 800 * MIB && record.memory_node_peak_bytes == 700 * MIB);
    CHECK_NEAR(record.gpu_utilization_mean, 0.25);
    CU_ASSERT(record.gpu_memory_bytes == 8000 && record.tasks_peak == 6);
    CU_ASSERT_EQUAL(record.notes, NOTE_CONCURRENT_STEPS);
}

TEST(a_figure_that_one_node_lacks_stays_accountings)
{
    begin(0, 0);
    nodes[1].use.cpu_seconds = NAN;
    nodes[1].use.gpus[0] = gpu_unknown(0, GAP_MIG);
    struct record record = merged(2, NOTE_CPU_MAY_BE_LOW);
    CHECK_NEAR(record.cpu_seconds, 11);
    CU_ASSERT(isnan(record.cpu_peak_cores) && isnan(record.gpu_utilization_mean));
    CU_ASSERT_EQUAL(record.memory_peak_bytes, 800 * MIB);
    CU_ASSERT_EQUAL(record.notes, NOTE_CPU_MAY_BE_LOW | NOTE_GPU_UNMEASURED);
}

TEST(accountings_cpu_time_stands_only_when_clearly_larger)
{
    begin(0, 0);
    nodes[0].use.cpu_seconds = nodes[1].use.cpu_seconds = 5.25;
    CHECK_NEAR(merged(2, 0).cpu_seconds, 10.5);
    nodes[0].use.cpu_seconds = nodes[1].use.cpu_seconds = 4;
    CHECK_NEAR(merged(2, 0).cpu_seconds, 11);
}

TEST(a_share_of_a_gpu_is_not_measured_by_the_whole)
{
    begin(0, 0);
    struct record record = merged(0, 0);
    CU_ASSERT(isnan(record.gpu_utilization_mean) && !known(record.gpu_memory_peak_bytes));
    CU_ASSERT(strstr(record.per_node, "\"shared\"") && !strstr(record.per_node, "1000,"));
}

TEST(the_longest_summary_survives_its_text_and_no_part_of_it_passes)
{
    begin(0, 0);
    const double awkward = 1.23456789012345e-101;
    nodes->use.gpu_count = MOST_GPUS;
    for (int i = 0; i < MOST_GPUS; i++)
        nodes->use.gpus[i] = (struct gpu_use){i, awkward, awkward, awkward, NAN, GAP_SHARED};
    for (int i = 0; i < SERIES_COUNT * TIMELINE_BUCKETS; i++)
        nodes->timelines[i / TIMELINE_BUCKETS].amounts[i % TIMELINE_BUCKETS] = awkward;
    char text[LONGEST_SUMMARY], again[LONGEST_SUMMARY];
    size_t length = summary_encode(nodes, text);
    CU_ASSERT_FATAL(summary_decode(text, &nodes[1]));
    CU_ASSERT(nodes[1].use.gpus[MOST_GPUS - 1].gpu_memory_peak_bytes == awkward);
    summary_encode(&nodes[1], again);
    CU_ASSERT_STRING_EQUAL(text, again);
    int passed = 0;
    for (; length > 0; length -= MIN(length, 7)) {
        text[length - 1] = '\0';
        passed += summary_decode(text, &nodes[1]);
    }
    CU_ASSERT_EQUAL(passed, 0);
}

TEST(a_summary_that_an_earlier_release_spooled_is_still_read)
{
    g_autofree char *text = NULL;
    CU_ASSERT_FATAL(
        g_file_get_contents(SOURCE_DIR "/tests/fixtures/0.2.0/spooled.summary", &text, NULL, NULL));
    CU_ASSERT_FATAL(summary_decode(text, nodes));
    CHECK_NEAR(nodes->use.cpu_seconds, 26.5);
    CHECK_NEAR(nodes->use.gpus[0].gpu_utilization_mean, 0.25);
    CU_ASSERT_EQUAL(nodes->use.gpus[1].gap, GAP_MIG);
}
