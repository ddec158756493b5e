/* From a node's readings to its summary. */
#include "plugin/spank/ledger.h"
#include "plugin/spank/tally.h"
#include "tests/unit/unit.h"

#include <glib.h>

#define START 1000005.0
#define MIB BYTES_PER_MIB

static struct summary summary;

static struct memory_reading memory(double needed_mib, double cache_mib, double mark_mib)
{
    return (struct memory_reading){
        .needed = needed_mib * MIB, .reclaimable = cache_mib * MIB, .mark = mark_mib * MIB};
}

static struct tally begin(void)
{
    summary_begin(&summary, 7, "n1", START, 10);
    return tally_begin(&summary, memory(0, 0, 0));
}

TEST(the_cpu_peak_is_the_best_rate_between_samples)
{
    struct tally tally = begin();
    tally_cpu(&tally, START + 5, 5);
    tally_cpu(&tally, START + 15, 45);
    tally_cpu(&tally, START + 25, 46);
    tally_finish(&tally, START + 25.1, 48); /* too short for a rate of 20 to count */
    CHECK_NEAR(summary.use.cpu_seconds, 48);
    CHECK_NEAR(summary.use.cpu_peak_cores, 4);
    CHECK_NEAR(summary.use.cpu_peak_window_seconds, 10);
    CHECK_NEAR(summary.timelines[SERIES_CPU].amounts[1], 40);
}

TEST(a_sample_that_is_not_later_or_went_backwards_leaves_the_rate_alone)
{
    struct tally tally = begin();
    tally_cpu(&tally, START + 10, 10);
    tally_cpu(&tally, START + 10, 500);
    tally_cpu(&tally, START + 20, 2);
    tally_cpu(&tally, START + 25, NAN);
    tally_finish(&tally, START + 30, 30);
    CHECK_NEAR(summary.use.cpu_peak_cores, 1);
}

TEST(what_could_not_be_read_is_unknown)
{
    struct tally tally = begin();
    tally_memory(&tally, START + 10, memory(NAN, NAN, NAN));
    tally_step(&tally, 1, 100 * MIB);
    tally_finish(&tally, START + 30, NAN);
    CU_ASSERT(isnan(summary.use.cpu_seconds) && isnan(summary.use.cpu_peak_cores));
    CU_ASSERT(isnan(summary.use.memory_peak_bytes) && isnan(summary.use.memory_mean_bytes));
}

TEST(cache_is_not_a_spike_and_does_not_hide_an_earlier_one)
{
    struct tally tally = begin();
    tally_memory(&tally, START + 10, memory(10, 0, 500));
    tally_memory(&tally, START + 20, memory(10, 2000, 2010));
    tally_finish(&tally, START + 30, 0);
    CHECK_NEAR(summary.use.memory_peak_bytes, 500 * MIB);
    CU_ASSERT_FALSE(summary.memory_peak_uncertain);
}

TEST(only_cache_that_is_new_since_the_last_reading_raises_the_ceiling)
{
    struct tally tally = begin();
    tally_memory(&tally, START + 10, memory(10, 300, 310));
    tally_memory(&tally, START + 20, memory(10, 800, 810));
    tally_memory(&tally, START + 30, memory(10, 1200, 1210));
    tally_finish(&tally, START + 30, 0);
    CHECK_NEAR(summary.use.memory_peak_bytes, 10 * MIB);
    CHECK_NEAR(summary.use.memory_ceiling_bytes, 510 * MIB);
}

TEST(a_mark_that_vanished_cache_set_makes_the_peak_uncertain)
{
    struct tally tally = begin();
    tally_memory(&tally, START + 10, memory(10, 900, 910));
    tally_memory(&tally, START + 20, memory(10, 0, 910));
    tally_finish(&tally, START + 30, 0);
    CHECK_NEAR(summary.use.memory_peak_bytes, 10 * MIB);
    CU_ASSERT(summary.memory_peak_uncertain);
}

TEST(swapping_out_leaves_room_below_the_mark_for_an_unseen_spike)
{
    struct tally tally = begin();
    struct memory_reading reading = memory(1000, 0, 1000);
    tally_memory(&tally, START + 10, reading);
    reading.swap = reading.swapped_out = 900 * MIB;
    tally_memory(&tally, START + 20, reading);
    tally_finish(&tally, START + 30, 0);
    CHECK_NEAR(summary.use.memory_peak_bytes, 1000 * MIB);
    CHECK_NEAR(summary.use.swap_peak_bytes, 900 * MIB);
    CU_ASSERT(summary.memory_peak_uncertain);
}

TEST(a_process_shows_a_spike_below_the_mark)
{
    struct tally tally = begin();
    tally_memory(&tally, START + 10, memory(10, 2000, 2010));
    tally_step(&tally, 1, 300 * MIB);
    tally_finish(&tally, START + 30, 0);
    CHECK_NEAR(summary.use.memory_peak_bytes, 300 * MIB);
}

TEST(a_mark_that_an_earlier_run_left_does_not_count)
{
    summary_begin(&summary, 7, "n1", START, 10);
    struct tally tally = tally_begin(&summary, memory(0, 0, 900));
    tally_memory(&tally, START + 10, memory(10, 0, 900));
    tally_finish(&tally, START + 10, 0);
    CHECK_NEAR(summary.use.memory_peak_bytes, 10 * MIB);
}

TEST(without_a_mark_the_peak_is_uncertain)
{
    struct tally tally = begin();
    tally_memory(&tally, START + 10, memory(10, 0, NAN));
    tally_finish(&tally, START + 10, 0);
    CU_ASSERT(summary.memory_peak_uncertain && isnan(summary.use.memory_ceiling_bytes));
}

TEST(the_moment_between_two_steps_does_not_lower_the_mean)
{
    struct tally tally = begin();
    tally_memory(&tally, START, memory(100, 0, 100));
    tally_memory_peaks(&tally, memory(0, 0, 100));
    tally_memory(&tally, START + 8, memory(100, 0, 100));
    tally_finish(&tally, START + 10, 0);
    CHECK_NEAR(summary.use.memory_mean_bytes, 100 * MIB);
}

TEST(a_step_counts_once_however_often_it_is_read)
{
    struct ledger ledger = {0};
    const struct job_cgroup gone = {"/nonexistent", .job = "/job_7"};
    ledger_enter(&ledger, "step_0", 2);
    ledger_enter(&ledger, "step_0", 3);
    ledger_survey(&ledger, &gone);
    ledger_enter(&ledger, "step_0", 4);
    ledger_enter(&ledger, "step_1", 1);
    ledger_tidy(&ledger);
    CU_ASSERT_EQUAL(ledger.count, 1);
    CHECK_NEAR(ledger_total(&ledger), 5);
    ledger_enter(&ledger, "step_2", NAN);
    CU_ASSERT(isnan(ledger_total(&ledger)));
    ledger_clear(&ledger);
}

TEST(a_timeline_keeps_its_total_and_its_alignment_at_any_length)
{
    g_autoptr(GRand) generator = g_rand_new_with_seed(20270102);
    for (int trial = 0; trial < 200; trial++) {
        double time = g_rand_double_range(generator, 1e9, 2e9), total = 0, sum = 0;
        struct timeline timeline = timeline_begin(time, g_rand_int_range(generator, 1, 61));
        for (int i = g_rand_int_range(generator, 1, 100); i > 0; i--) {
            double seconds = exp(g_rand_double_range(generator, -2, 12));
            timeline_spread(&timeline, (struct span){time, time + seconds}, i);
            time += seconds;
            total += i;
        }
        for (int i = 0; i < TIMELINE_BUCKETS; i++)
            sum += timeline.amounts[i];
        CHECK_NEAR(sum, total);
        CU_ASSERT(fmod(timeline.start, timeline.width) == 0);
    }
}
