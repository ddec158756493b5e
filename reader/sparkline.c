#include "reader/sparkline.h"

#define HEIGHTS 8

struct sparkline sparkline_begin(double start, double step)
{
    return (struct sparkline){.start = floor(start / step) * step, .step = step};
}

void sparkline_add(struct sparkline *line, const struct node_rates *rates, enum series series)
{
    double sums[G_N_ELEMENTS(line->values)] = {0}, counts[G_N_ELEMENTS(line->values)] = {0};
    for (int i = 0; i < rates->counts[series]; i++) {
        double place = (rates->start + i * rates->step - line->start) / line->step;
        int bucket = (int)fmin(fmax(0, place), TIMELINE_BUCKETS);
        sums[bucket] += rates->values[series][i];
        counts[bucket]++;
        line->count = MAX(line->count, bucket + 1);
    }
    for (int i = 0; i < line->count; i++)
        line->values[i] += counts[i] > 0 ? sums[i] / counts[i] : 0;
}

double sparkline_highest(const struct sparkline *line)
{
    double highest = 0;
    for (int i = 0; i < line->count; i++)
        highest = fmax(highest, line->values[i]);
    return highest;
}

char *sparkline_draw(const struct sparkline *line, double full)
{
    GString *text = g_string_new(NULL);
    bool utf8 = g_get_charset(NULL);
    for (int i = 0; i < line->count; i++) {
        int height = (int)fmin(fmax(0, round(line->values[i] / full * (HEIGHTS - 1))), HEIGHTS - 1);
        g_string_append_unichar(text, utf8 ? U'▁' + height : (gunichar) "_.:-=+*#"[height]);
    }
    return g_string_free(text, false);
}
