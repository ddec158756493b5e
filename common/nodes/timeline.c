#include "common/nodes/timeline.h"

#include <math.h>

struct timeline timeline_begin(double time, double width)
{
    return (struct timeline){.start = floor(time / width) * width, .width = width};
}

void timeline_reach(struct timeline *timeline, double time)
{
    while (time > timeline->start + TIMELINE_BUCKETS * timeline->width) {
        struct timeline wider = timeline_begin(timeline->start, 2 * timeline->width);
        int shift = wider.start < timeline->start;
        for (int i = 0; i < TIMELINE_BUCKETS; i++)
            wider.amounts[(i + shift) / 2] += timeline->amounts[i];
        *timeline = wider;
    }
}

struct span timeline_bucket(const struct timeline *timeline, int index, struct span life)
{
    double from = timeline->start + index * timeline->width;
    return (struct span){fmax(from, life.from), fmin(from + timeline->width, life.to)};
}

void timeline_spread(struct timeline *timeline, struct span span, double amount)
{
    timeline_reach(timeline, span.to);
    for (int i = 0; i < TIMELINE_BUCKETS; i++) {
        double seconds = span_seconds(timeline_bucket(timeline, i, span));
        if (seconds > 0)
            timeline->amounts[i] += amount * seconds / span_seconds(span);
    }
}
