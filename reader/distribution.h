/* How a set of values is spread. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Adds to an array of doubles, unless the value is unknown. */
void distribution_add(GArray *values, double value);

/* These need the values sorted, and at least one. */
void distribution_sort(GArray *values);
double distribution_mean(const GArray *values);
double distribution_median(const GArray *values);

/* The smallest value that this share of the values do not exceed. */
double distribution_percentile(const GArray *values, double share);

/* Ratios in tenths, with bars that fit the terminal. */
void distribution_print_histogram(const GArray *ratios);

/* Where a percentile stands among so many sorted values, from 0. */
int64_t nearest_rank(double share, int64_t count);
