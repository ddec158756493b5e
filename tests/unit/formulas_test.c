#include "common/formulas.h"
#include "common/hostlist.h"
#include "common/tres.h"
#include "tests/unit/unit.h"

#define GIB (1024 * MIB)
#define START 1000000

static const struct site CGROUP = {.gatherer = GATHERER_CGROUP};
static struct run *run;

/* An hour on 4 CPUs and 16 GiB of one node. */
static struct record *new_job(void)
{
    if (!run)
        run = run_create();
    run_clear(run);
    struct record *job = &run->job;
    job->state = "COMPLETED";
    job->submit_time = START - 100;
    job->start_time = START;
    job->elapsed_seconds = 3600;
    job->time_limit_seconds = 7200;
    job->cpus = 4;
    job->nodes = 1;
    job->memory_bytes = 16 * GIB;
    return job;
}

static struct step *add_step(enum step_kind kind, int64_t from, int64_t to, double cpu,
                             int64_t memory)
{
    struct step *step = run_add_step(run, kind);
    step->start_time = START + from;
    step->end_time = START + to;
    step->cpu_seconds = cpu;
    step->memory_total = memory;
    step->tasks = step->nodes = 1;
    return step;
}

static struct record result(void)
{
    return record_from_run(run, &CGROUP);
}

TEST(efficiencies_divide_by_what_was_held)
{
    new_job()->requested_cpus = 1;
    run->eligible_time = START - 40;
    add_step(STEP_SCRIPT, 0, 3600, 3600, 4 * GIB);
    struct record record = result();
    CHECK_NEAR(record.cpu_efficiency, 0.25);
    CHECK_NEAR(record.memory_efficiency, 0.25);
    CHECK_NEAR(record.time_efficiency, 0.5);
    CHECK_NEAR(record.idle_core_seconds, 3 * 3600);
    CU_ASSERT_EQUAL(record.wait_seconds, 40);
    CU_ASSERT_EQUAL(record.notes, 0);
}

TEST(core_figures_count_physical_cores)
{
    new_job()->threads_per_core = 2;
    add_step(STEP_SCRIPT, 0, 3600, 3 * 3600, GIB);
    CHECK_NEAR(result().cpu_efficiency, 0.75);
    CHECK_NEAR(result().core_efficiency, 1);
    CHECK_NEAR(result().idle_core_seconds, 0);
    run->job.cpus = 3;
    CU_ASSERT_EQUAL(result().threads_per_core, UNKNOWN);
}

TEST(concurrent_steps_add_up_and_consecutive_ones_do_not)
{
    new_job();
    add_step(STEP_SCRIPT, 0, 3600, 0, GIB);
    add_step(STEP_SRUN, 0, 100, 0, 3 * GIB);
    add_step(STEP_SRUN, 100, 200, 0, 4 * GIB);
    CU_ASSERT_EQUAL(result().memory_peak_bytes, 5 * GIB);
    CU_ASSERT_EQUAL(result().notes, 0);
    add_step(STEP_SRUN, 150, 300, 0, 2 * GIB);
    CU_ASSERT_EQUAL(result().memory_peak_bytes, 7 * GIB);
    CU_ASSERT_EQUAL(result().notes, NOTE_MEMORY_ESTIMATED);
}

TEST(instant_steps_count_with_spanning_steps_only)
{
    new_job();
    add_step(STEP_SRUN, 0, 100, 0, GIB);
    add_step(STEP_SRUN, 50, 50, 0, 2 * GIB);
    add_step(STEP_SRUN, 50, 50, 0, 3 * GIB);
    CU_ASSERT_EQUAL(result().memory_peak_bytes, 4 * GIB);
}

TEST(an_estimate_is_capped_but_a_measurement_is_not)
{
    new_job();
    struct step *step = add_step(STEP_SRUN, 0, 100, 0, UNKNOWN);
    step->tasks = 8;
    step->memory_largest = 8 * GIB;
    CU_ASSERT_EQUAL(result().memory_peak_bytes, 16 * GIB);
    CU_ASSERT_EQUAL(result().notes, NOTE_MEMORY_ESTIMATED);
    step->memory_total = 20 * GIB;
    CU_ASSERT_EQUAL(result().memory_peak_bytes, 20 * GIB);
}

TEST(missing_usage_is_unknown_and_not_zero)
{
    new_job()->cpu_seconds = 0;
    CU_ASSERT(isnan(result().cpu_efficiency));
    CU_ASSERT_PTR_NULL(result().usage_source);
    add_step(STEP_EXTERN, 0, 3600, 0, 0);
    add_step(STEP_SCRIPT, 0, 3600, NAN, UNKNOWN)->usage_lost = true;
    CU_ASSERT(isnan(result().cpu_seconds));
    CU_ASSERT_EQUAL(result().memory_peak_bytes, UNKNOWN);
    CU_ASSERT_EQUAL(result().notes, NOTE_INCOMPLETE);
}

TEST(a_job_that_never_started_has_no_efficiencies)
{
    new_job()->elapsed_seconds = 0;
    CU_ASSERT_FALSE(result().notes & NOTE_NEVER_STARTED);
    run->job.state = "CANCELLED";
    struct record record = result();
    CU_ASSERT_EQUAL(record.notes, NOTE_NEVER_STARTED);
    CU_ASSERT_EQUAL(record.start_time, UNKNOWN);
    CU_ASSERT_EQUAL(record.cpus, UNKNOWN);
    CU_ASSERT(isnan(record.time_efficiency));
}

TEST(the_later_part_of_a_resized_job_starts_at_the_resize)
{
    new_job()->submit_time = START + 600;
    run->follows_resize = true;
    add_step(STEP_SCRIPT, 0, 3600, 100, GIB);
    struct record record = result();
    CU_ASSERT_EQUAL(record.start_time, START + 600);
    CU_ASSERT_EQUAL(record.elapsed_seconds, 3000);
    CU_ASSERT_EQUAL(record.notes, NOTE_RESIZED);
    CU_ASSERT(isnan(record.cpu_seconds));
}

TEST(doubtful_cpu_figures_are_noted)
{
    new_job()->state = "TIMEOUT";
    add_step(STEP_SCRIPT, 0, 3600, 5 * 3600, GIB);
    CU_ASSERT_EQUAL(result().notes, NOTE_CPU_OVER_ALLOCATION);
    struct site site = {.gatherer = GATHERER_LINUX, .counts_page_cache = true};
    CU_ASSERT_EQUAL(record_from_run(run, &site).notes,
                    NOTE_CPU_OVER_ALLOCATION | NOTE_CPU_MAY_BE_LOW | NOTE_MEMORY_MAY_INCLUDE_CACHE);
}

TEST(a_node_without_steps_is_noted)
{
    new_job()->nodes = 3;
    add_step(STEP_EXTERN, 0, 3600, 0, 0)->nodes = 3;
    add_step(STEP_SCRIPT, 0, 3600, 1, GIB)->node_list = "n1";
    add_step(STEP_SRUN, 0, 10, 1, GIB)->node_list = "n[1-2]";
    CU_ASSERT_EQUAL(result().notes, NOTE_NODES_UNMEASURED);
    add_step(STEP_SRUN, 10, 20, 1, GIB)->node_list = "n3";
    CU_ASSERT_EQUAL(result().notes, 0);
}

TEST(node_ranges_are_expanded_unless_malformed)
{
    g_auto(GStrv) names = hostlist_expand("a[08-10,12],r[1-2]n[1-2],b");
    CU_ASSERT_EQUAL(g_strv_length(names), 9);
    g_auto(GStrv) none = hostlist_expand("r[x]n[1-2]");
    CU_ASSERT_EQUAL(g_strv_length(none), 0);
}

TEST(gpu_utilization_is_shared_over_the_gpus_held)
{
    new_job()->gpus = 4;
    add_step(STEP_SCRIPT, 0, 3600, 1, GIB);
    CU_ASSERT_EQUAL(result().notes, NOTE_GPU_UNMEASURED);
    add_step(STEP_SRUN, 0, 100, 1, 0)->gpu_percent_total = 100;
    add_step(STEP_SRUN, 0, 100, 1, 0)->gpu_percent_total = 60;
    CHECK_NEAR(result().gpu_utilization_peak, 0.4);
    CU_ASSERT(isnan(
        record_from_run(run, &(struct site){.reports_last_gpu_only = true}).gpu_utilization_peak));
    run->job.gpu_type = "a100_3g.20gb";
    CU_ASSERT(isnan(result().gpu_utilization_peak));
}

TEST(an_idle_gpu_is_zero_unless_the_run_was_short)
{
    new_job()->gpus = 1;
    add_step(STEP_SCRIPT, 0, 30, 1, GIB)->gpu_percent_total = 0;
    CHECK_NEAR(result().gpu_utilization_peak, 0);
    run->job.elapsed_seconds = 30;
    CU_ASSERT_EQUAL(result().notes, NOTE_SHORT | NOTE_GPU_UNMEASURED);
}

TEST(typed_gpus_are_counted_once)
{
    struct tres tres;
    tres_clear(&tres);
    tres_add(&tres, "gres/gpu:a100", 2);
    tres_add(&tres, "gres/gpu:t4", 1);
    tres_add(&tres, "gres/gpumem", 99);
    new_job();
    run_set_allocation(run, &tres);
    CU_ASSERT_EQUAL(run->job.gpus, 3);
    CU_ASSERT_STRING_EQUAL(run->job.gpu_type, "a100+t4");
    tres_add(&tres, "gres/gpu", 4);
    run_set_allocation(run, &tres);
    CU_ASSERT_EQUAL(run->job.gpus, 4);
}
