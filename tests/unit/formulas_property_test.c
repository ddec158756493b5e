/* What must hold for any run, tried on seeded random ones. */
#include "common/formulas.h"
#include "common/json.h"
#include "tests/unit/unit.h"

#define SEED 20260301
#define TRIALS 2000
#define START 1000000
#define LAST_SECOND 24 /* few, so that steps often touch */

static const struct site CGROUP = {.gatherer = GATHERER_CGROUP};
static GRand *generator;

static int64_t between(int least, int most)
{
    return g_rand_int_range(generator, least, most + 1);
}

static int64_t or_unknown(int64_t value)
{
    return between(0, 4) == 0 ? UNKNOWN : value;
}

static struct step *step_at(const struct run *run, guint index)
{
    return &g_array_index(run->steps, struct step, index);
}

static void add_random_step(struct run *run, enum step_kind kind)
{
    struct step *step = run_add_step(run, kind);
    step->start_time = START + (kind == STEP_SRUN ? between(0, LAST_SECOND / 2) : 0);
    step->end_time = kind == STEP_SRUN ? step->start_time + between(0, LAST_SECOND / 2)
                                       : START + LAST_SECOND + 1;
    step->tasks = between(1, 4);
    step->nodes = 1;
    step->cpu_seconds = between(0, 4) == 0 ? NAN : (double)between(0, 80000) / 8;
    step->memory_total = or_unknown(between(1, 1000) * MIB);
    step->gpu_memory = or_unknown(between(0, 1000) * MIB);
    step->gpu_percent_total = or_unknown(between(0, 200));
}

static void fill_randomly(struct run *run)
{
    run_clear(run);
    struct record *job = &run->job;
    job->id = "7";
    job->cluster = "";
    job->state = "COMPLETED";
    job->start_time = START;
    job->elapsed_seconds = between(LAST_SECOND + 1, 5000);
    job->time_limit_seconds = or_unknown(between(1, 5000));
    job->cpus = between(1, 16);
    job->threads_per_core = or_unknown(between(1, 2));
    job->nodes = 1;
    job->memory_bytes = or_unknown(between(1, 4000) * MIB);
    job->gpus = between(0, 4);
    if (between(0, 1))
        add_random_step(run, STEP_SCRIPT);
    if (between(0, 1))
        add_random_step(run, STEP_EXTERN);
    for (int64_t count = between(0, 10); count > 0; count--)
        add_random_step(run, STEP_SRUN);
}

static void check_property(bool (*holds)(struct run *run))
{
    generator = g_rand_new_with_seed(SEED);
    struct run *run = run_create();
    int trial = 0;
    for (; trial < TRIALS; trial++) {
        fill_randomly(run);
        if (!holds(run))
            break;
    }
    if (trial < TRIALS)
        g_printerr("the property fails in trial %d of seed %d\n", trial, SEED);
    CU_ASSERT_EQUAL(trial, TRIALS);
    run_destroy(run);
    g_rand_free(generator);
}

#define PROPERTY(name) \
    static bool name##_holds(struct run *run); \
    TEST(name) \
    { \
        check_property(name##_holds); \
    } \
    static bool name##_holds(struct run *run)

static bool are_equal(struct record a, struct record b)
{
    g_autoptr(GString) left = g_string_new(NULL);
    g_autoptr(GString) right = g_string_new(NULL);
    json_append_record(left, &a);
    json_append_record(right, &b);
    return g_string_equal(left, right);
}

static int64_t memory_in_second(const struct run *run, int64_t second)
{
    int64_t lasting = 0, instant = 0;
    for (guint i = 0; i < run->steps->len; i++) {
        const struct step *step = step_at(run, i);
        int64_t memory = known_or(step->memory_total, 0);
        if (step->start_time <= second && second < step->end_time)
            lasting += memory;
        else if (step->start_time == second)
            instant = MAX(instant, memory);
    }
    return lasting + instant;
}

PROPERTY(the_memory_peak_is_that_of_the_fullest_second)
{
    run->job.memory_bytes = UNKNOWN;
    int64_t peak = 0;
    for (int64_t second = START; second <= START + LAST_SECOND; second++)
        peak = MAX(peak, memory_in_second(run, second));
    return record_from_run(run, &CGROUP).memory_peak_bytes == positive_or(peak, UNKNOWN);
}

PROPERTY(the_order_of_steps_is_irrelevant)
{
    struct record before = record_from_run(run, &CGROUP);
    for (guint i = 1; i < run->steps->len; i++) {
        struct step *other = step_at(run, (guint)between(0, (int)i)), swapped = *other;
        *other = *step_at(run, i);
        *step_at(run, i) = swapped;
    }
    return are_equal(before, record_from_run(run, &CGROUP));
}

static bool within(double value, double most)
{
    return isnan(value) || (value >= 0 && value <= most + 1e-6);
}

PROPERTY(efficiencies_stay_within_their_bounds)
{
    struct record record = record_from_run(run, &CGROUP);
    return within(record.core_efficiency, 1) && within(record.gpu_utilization_peak, 1) &&
           within(record.idle_core_seconds,
                  (double)record.elapsed_seconds * record_cores(&record)) &&
           !(record.core_efficiency < fmin(record.cpu_efficiency, 1));
}

PROPERTY(only_a_measured_step_takes_memory_past_the_allocation)
{
    int64_t largest = UNKNOWN;
    for (guint i = 0; i < run->steps->len; i++)
        largest = MAX(largest, step_at(run, i)->memory_total);
    int64_t peak = record_from_run(run, &CGROUP).memory_peak_bytes, held = run->job.memory_bytes;
    return peak >= largest && (!known(held) || peak <= MAX(held, largest));
}

PROPERTY(another_step_lowers_no_usage)
{
    struct record before = record_from_run(run, &CGROUP);
    add_random_step(run, STEP_SRUN);
    struct record after = record_from_run(run, &CGROUP);
    return (isnan(before.cpu_seconds) || after.cpu_seconds >= before.cpu_seconds) &&
           after.memory_peak_bytes >= before.memory_peak_bytes &&
           after.gpu_memory_peak_bytes >= before.gpu_memory_peak_bytes;
}

PROPERTY(unknown_usage_stays_unknown)
{
    for (guint i = 0; i < run->steps->len; i++) {
        struct step *step = step_at(run, i);
        step->cpu_seconds = NAN;
        step->memory_total = step->gpu_memory = step->gpu_percent_total = UNKNOWN;
    }
    struct record record = record_from_run(run, &CGROUP);
    return isnan(record.cpu_efficiency) && isnan(record.core_efficiency) &&
           isnan(record.idle_core_seconds) && isnan(record.memory_efficiency) &&
           isnan(record.gpu_utilization_peak) && !known(record.memory_peak_bytes) &&
           !known(record.gpu_memory_peak_bytes) && !record.usage_source;
}

PROPERTY(an_unknown_denominator_gives_no_efficiency)
{
    run->job.cpus = run->job.memory_bytes = run->job.time_limit_seconds = UNKNOWN;
    struct record record = record_from_run(run, &CGROUP);
    return isnan(record.cpu_efficiency) && isnan(record.idle_core_seconds) &&
           isnan(record.memory_efficiency) && isnan(record.time_efficiency);
}

PROPERTY(amending_a_record_with_itself_changes_nothing)
{
    struct record record = record_from_run(run, &CGROUP);
    return are_equal(record, record_amend(&record, &record, true));
}
