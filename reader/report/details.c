#include "reader/report/details.h"

struct details *details_of(struct group *group)
{
    if (group->details)
        return group->details;
    group->details = g_new0(struct details, 1);
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        for (int i = 0; i < PERCENTILE_COUNT; i++)
            group->details->percentiles[metric][i] = NAN;
    for (int i = 0; i < PEAK_COUNT; i++)
        group->details->peaks[i] = NAN;
    return group->details;
}
