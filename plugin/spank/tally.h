/* From readings over time to a summary's CPU and memory figures. No I/O. */
#pragma once

#include "common/nodes/summary.h"
#include "plugin/spank/census.h"
#include "plugin/spank/memory.h"

struct point {
    double time, value;
};

struct tally {
    struct summary *summary;
    struct point cpu, rate_start; /* the total at the last sample, and when the rate last ended */
    struct point needed;
    struct memory_reading last_memory;
    double mib_seconds, highest_mark, could_have_needed;
    double most_mapped, largest_process, largest_ended_process;
};

/* `memory` is from before the job ran, and so holds any mark that an earlier run left. */
struct tally tally_begin(struct summary *summary, struct memory_reading memory);

void tally_cpu(struct tally *tally, double time, double total_seconds);

void tally_memory(struct tally *tally, double time, struct memory_reading memory);

/* For a reading just after tasks have ended, which would pull the mean down. */
void tally_memory_peaks(struct tally *tally, struct memory_reading memory);

void tally_census(struct tally *tally, struct census census);

/* `largest_process` is the peak of one that has ended, with any files that it mapped. */
void tally_step(struct tally *tally, double tasks, double largest_process);

void tally_finish(struct tally *tally, double time, double cpu_seconds);
