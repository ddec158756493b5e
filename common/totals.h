/* What a set of runs adds up to. Integers, so that sums are exact in any order and an amended run
 * can be taken out again. The order of the members is stored: add new ones at the end. */
#pragma once

#include "common/record.h"

enum resource { CPUS, CORES, NODES, GPUS, MEMORY, RESOURCE_COUNT };
enum loss { LOST_TO_MEMORY, LOST_TO_TIMEOUT, LOST_TO_FAILURE, LOST_TO_REQUEUE, LOSS_COUNT };
enum spread { SPREAD_OF_CORES, SPREAD_OF_MEMORY, SPREAD_OF_TIME, SPREAD_COUNT };
#define SPREAD_BINS 10

/* Of a ratio that is not negative. */
static inline int spread_bin(double ratio)
{
    return (int)MIN(ratio * SPREAD_BINS + 1e-9, SPREAD_BINS - 1);
}

/* In thousandths of a resource-second; for memory, in MiB-seconds. */
struct resource_totals {
    int64_t held, unmeasured, used;
    int64_t uncertain;    /* idle by the figures, but they may be too low */
    int64_t runs_unknown; /* that started, and do not say how much they held */
};

struct totals {
    int64_t runs, never_started, short_runs;
    struct resource_totals of[RESOURCE_COUNT];
    int64_t requested[NODES + 1], runs_with_request;
    int64_t lost[LOSS_COUNT];        /* as of[CORES] */
    int64_t time_used, time_allowed; /* core-seconds of runs with a limit */
    int64_t wait_seconds, runs_with_wait;
    int64_t energy_joules, runs_with_energy;
    int64_t spread[SPREAD_COUNT][SPREAD_BINS]; /* runs, by tenths of efficiency */
};

/* The fields that totals_of_record reads. */
extern const bool totals_fields[FIELD_COUNT];

void totals_of_record(const struct record *record, struct totals *totals);

/* `sign` is 1 or -1. */
void totals_add(struct totals *sum, const struct totals *totals, int sign);

/* Idle for certain. */
int64_t totals_idle(const struct totals *totals, enum resource resource);

/* For GPUs of a type that has never shown use: one that Slurm cannot measure reads as idle. Makes
 * unmeasured what has been added since `before`. */
void totals_doubt_gpus(struct totals *totals, const struct resource_totals *before);

/* The mean where it is known, else the peak, which overstates use. */
double record_gpu_utilization(const struct record *record);

/* Notes under which CPU time may be too low. */
#define DOUBTFUL_NOTES (NOTE_CPU_MAY_BE_LOW | NOTE_NODES_UNMEASURED | NOTE_INCOMPLETE)

#define MOST_PACKED_BYTES (sizeof(struct totals) / sizeof(int64_t) * 11)

/* A bit for each member, then a varint for each that is not zero. Returns the length. */
size_t totals_pack(const struct totals *totals, uint8_t *bytes);

/* Adds to `sum`. False if the bytes are not what totals_pack writes. */
bool totals_add_packed(struct totals *sum, const uint8_t *bytes, size_t length, int sign);
