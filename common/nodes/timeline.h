/* An amount over time, in a fixed number of buckets. They start at multiples of their width on the
 * clock and double as time runs out, so the buckets of different nodes nest. Uses libc alone. */
#pragma once

#define TIMELINE_BUCKETS 32

struct timeline {
    double start, width; /* epoch seconds, and seconds */
    double amounts[TIMELINE_BUCKETS];
};

struct span {
    double from, to;
};

struct timeline timeline_begin(double time, double width);

/* Widens the buckets until they reach this time. */
void timeline_reach(struct timeline *timeline, double time);

/* Shares the amount out evenly over the span, which must not begin before the timeline. */
void timeline_spread(struct timeline *timeline, struct span span, double amount);

/* The part of a bucket that lies in `life`; it runs backwards if there is none. */
struct span timeline_bucket(const struct timeline *timeline, int index, struct span life);

static inline double span_seconds(struct span span)
{
    return span.to - span.from;
}
