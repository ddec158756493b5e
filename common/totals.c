#include "common/totals.h"

#include "common/formulas.h"

#include <string.h>

#define MEMBERS (sizeof(struct totals) / sizeof(int64_t))
#define MASK_BYTES ((MEMBERS + 7) / 8)

/* A million cores for three months. Only a damaged row is larger. */
#define LARGEST_AMOUNT 0x1p53

const bool totals_fields[FIELD_COUNT] = {
    [FIELD_state] = true,
    [FIELD_notes] = true,
    [FIELD_elapsed_seconds] = true,
    [FIELD_time_limit_seconds] = true,
    [FIELD_wait_seconds] = true,
    [FIELD_energy_joules] = true,
    [FIELD_requested_cpus] = true,
    [FIELD_requested_nodes] = true,
    [FIELD_cpus] = true,
    [FIELD_threads_per_core] = true,
    [FIELD_nodes] = true,
    [FIELD_gpus] = true,
    [FIELD_gpu_type] = true,
    [FIELD_memory_bytes] = true,
    [FIELD_cpu_seconds] = true,
    [FIELD_memory_efficiency] = true,
    [FIELD_gpu_utilization_peak] = true,
    [FIELD_gpu_utilization_mean] = true,
};

static int64_t whole(double amount)
{
    return amount > 0 ? (int64_t)(MIN(amount, LARGEST_AMOUNT) + 0.5) : 0;
}

/* A run counts for at most what it held. */
static void count_resource(struct resource_totals *totals, double held, double efficiency,
                           bool doubtful)
{
    totals->runs_unknown = isnan(held);
    totals->held = whole(held);
    if (isnan(efficiency)) {
        totals->unmeasured = totals->held;
        return;
    }
    totals->used = whole(held * MIN(efficiency, 1));
    totals->uncertain = doubtful ? totals->held - totals->used : 0;
}

static void count_spread(int64_t *bins, double ratio)
{
    if (ratio >= 0)
        bins[spread_bin(ratio)] = 1;
}

static int loss_of(const struct record *record)
{
    if (!record->state || has_state(record, "COMPLETED"))
        return -1;
    if (has_state(record, "OUT_OF_MEMORY"))
        return LOST_TO_MEMORY;
    if (has_state(record, "TIMEOUT") || has_state(record, "DEADLINE"))
        return LOST_TO_TIMEOUT;
    if (has_state(record, "REQUEUED") || has_state(record, "PREEMPTED"))
        return LOST_TO_REQUEUE;
    return strstr(record->state, "FAIL") ? LOST_TO_FAILURE : -1;
}

/* A run whose request is not known counts as having asked for what it held. */
static void count_request(const struct record *record, double milliseconds, struct totals *totals)
{
    double cpus = as_real(known_or(record->requested_cpus, record->cpus));
    totals->runs_with_request = known(record->requested_cpus) || known(record->requested_nodes);
    totals->requested[CPUS] = whole(cpus * milliseconds);
    totals->requested[CORES] =
        whole(ceil(cpus / (double)positive_or(record->threads_per_core, 1)) * milliseconds);
    totals->requested[NODES] =
        whole(as_real(known_or(record->requested_nodes, record->nodes)) * milliseconds);
}

double record_gpu_utilization(const struct record *record)
{
    return isnan(record->gpu_utilization_mean) ? record->gpu_utilization_peak
                                               : record->gpu_utilization_mean;
}

void totals_of_record(const struct record *record, struct totals *totals)
{
    *totals = (struct totals){.runs = 1};
    if ((totals->never_started = (record->notes & NOTE_NEVER_STARTED) != 0))
        return;
    double seconds = as_real(record->elapsed_seconds), milliseconds = 1000 * seconds;
    double cpus = as_real(record->cpus), cores = record_cores(record);
    double core_efficiency = seconds > 0 ? record->cpu_seconds / (seconds * cores) : NAN;
    bool cpu_doubtful = record->notes & DOUBTFUL_NOTES,
         doubtful = record->notes & DOUBTFUL_NOTES & ~NOTE_CPU_MAY_BE_LOW;
    count_resource(&totals->of[CPUS], cpus * milliseconds, core_efficiency * cores / cpus,
                   cpu_doubtful);
    count_resource(&totals->of[CORES], cores * milliseconds, core_efficiency, cpu_doubtful);
    count_resource(&totals->of[NODES], as_real(record->nodes) * milliseconds, core_efficiency,
                   cpu_doubtful);
    count_resource(&totals->of[GPUS], as_real(record->gpus) * milliseconds,
                   record_gpu_utilization(record), doubtful);
    count_resource(&totals->of[MEMORY], as_real(record->memory_bytes) / MIB * seconds,
                   record->memory_efficiency, doubtful);
    count_request(record, milliseconds, totals);

    int loss = loss_of(record);
    if (loss >= 0)
        totals->lost[loss] = totals->of[CORES].held;
    double limit = as_real(positive_or(record->time_limit_seconds, UNKNOWN));
    if (limit > 0 && seconds >= 0) {
        totals->time_used = whole(MIN(seconds, limit) * cores);
        totals->time_allowed = whole(limit * cores);
    }
    totals->short_runs = seconds < SHORT_RUN_SECONDS;
    totals->runs_with_wait = known(record->wait_seconds);
    totals->wait_seconds = whole(as_real(record->wait_seconds));
    totals->runs_with_energy = known(record->energy_joules);
    totals->energy_joules = whole(as_real(record->energy_joules));
    count_spread(totals->spread[SPREAD_OF_CORES], core_efficiency);
    count_spread(totals->spread[SPREAD_OF_MEMORY], record->memory_efficiency);
    count_spread(totals->spread[SPREAD_OF_TIME], seconds / limit);
}

/* Unsigned, so that even an overflow can be undone. */
void totals_add(struct totals *sum, const struct totals *totals, int sign)
{
    uint64_t *restrict to = (uint64_t *)sum;
    const uint64_t *restrict from = (const uint64_t *)totals;
    uint64_t flip = sign < 0 ? UINT64_MAX : 0;
    for (size_t i = 0; i < MEMBERS; i++)
        to[i] += (from[i] ^ flip) - flip;
}

int64_t totals_idle(const struct totals *totals, enum resource resource)
{
    const struct resource_totals *of = &totals->of[resource];
    return of->held - of->unmeasured - of->used - of->uncertain;
}

void totals_doubt_gpus(struct totals *totals, const struct resource_totals *before)
{
    struct resource_totals *gpus = &totals->of[GPUS];
    gpus->unmeasured = before->unmeasured + gpus->held - before->held;
    gpus->used = before->used;
    gpus->uncertain = before->uncertain;
}

size_t totals_pack(const struct totals *totals, uint8_t *bytes)
{
    uint8_t *at = bytes + MASK_BYTES;
    memset(bytes, 0, MASK_BYTES);
    for (size_t i = 0; i < MEMBERS; i++) {
        uint64_t value = ((const uint64_t *)totals)[i];
        if (!value)
            continue;
        bytes[i / 8] |= 1 << i % 8;
        for (; value >= 0x80; value >>= 7)
            *at++ = (uint8_t)(value | 0x80);
        *at++ = (uint8_t)value;
    }
    return (size_t)(at - bytes);
}

bool totals_add_packed(struct totals *sum, const uint8_t *bytes, size_t length, int sign)
{
    if (length < MASK_BYTES)
        return false;
    const uint8_t *at = bytes + MASK_BYTES, *end = bytes + length;
    for (size_t byte = 0; byte < MASK_BYTES; byte++) {
        for (unsigned mask = bytes[byte]; mask; mask &= mask - 1) {
            size_t member = 8 * byte + (size_t)__builtin_ctz(mask);
            uint64_t value = 0;
            for (unsigned shift = 0; shift == 0 || at[-1] & 0x80; shift += 7) {
                if (at == end || shift > 63 || member >= MEMBERS)
                    return false;
                value |= (uint64_t)(*at++ & 0x7f) << shift;
            }
            ((uint64_t *)sum)[member] += sign < 0 ? -value : value;
        }
    }
    return at == end;
}
