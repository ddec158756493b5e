/* When to sample, by a clock that starts as the wall's and is never set. */
#pragma once

#include <stdbool.h>

struct schedule {
    double start, interval; /* epoch seconds, and seconds */
    double offset;          /* from the monotonic clock */
};

struct schedule schedule_begin(double interval);

/* To the millisecond, which survives being written out. */
double schedule_now(const struct schedule *schedule);

/* Multiples of the interval, so that nodes agree, and at first oftener, for short jobs. */
double schedule_next(const struct schedule *schedule, double now);

/* Waits for the time to come, or for input on either descriptor; -1 is none. Returns whether
 * `stop` has input. */
bool schedule_wait(const struct schedule *schedule, double until, int stop, int other);
