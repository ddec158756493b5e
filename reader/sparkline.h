/* Use over time, as a character for each bucket. */
#pragma once

#include "common/nodes/per_node.h"

/* Of one series, summed over nodes. */
struct sparkline {
    double start, step;
    int count;
    double values[TIMELINE_BUCKETS + 1];
};

/* With the widest buckets of the nodes that it is to hold, and the earliest start. */
struct sparkline sparkline_begin(double start, double step);

void sparkline_add(struct sparkline *line, const struct node_rates *rates, enum series series);
double sparkline_highest(const struct sparkline *line);

/* `full` gets the tallest character. Free with g_free. */
char *sparkline_draw(const struct sparkline *line, double full);
