#include "reader/distribution.h"

#include "common/totals.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BINS SPREAD_BINS
#define USUAL_WIDTH 80
#define LABEL_WIDTH 22

static double at(const GArray *values, size_t index)
{
    return g_array_index(values, double, index);
}

void distribution_add(GArray *values, double value)
{
    if (!isnan(value))
        g_array_append_val(values, value);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void distribution_sort(GArray *values)
{
    g_array_sort(values, ascending);
}

double distribution_mean(const GArray *values)
{
    double sum = 0;
    for (size_t i = 0; i < values->len; i++)
        sum += at(values, i);
    return sum / values->len;
}

double distribution_median(const GArray *values)
{
    return (at(values, (values->len - 1) / 2) + at(values, values->len / 2)) / 2;
}

int64_t nearest_rank(double share, int64_t count)
{
    return (int64_t)fmax(1, ceil(share * (double)count - 1e-9)) - 1;
}

double distribution_percentile(const GArray *values, double share)
{
    return at(values, (size_t)nearest_rank(share, values->len));
}

static int terminal_width(void)
{
    struct winsize size;
    const char *columns = g_getenv("COLUMNS");
    gint64 width = USUAL_WIDTH;
    if (!(columns && g_ascii_string_to_signed(columns, 10, 1, G_MAXINT, &width, NULL)) &&
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
        width = size.ws_col;
    return (int)MIN(width, USUAL_WIDTH);
}

void distribution_print_histogram(const GArray *ratios)
{
    size_t counts[BINS + 1] = {0}, fullest = 1;
    for (size_t i = 0; i < ratios->len; i++) {
        size_t bin = at(ratios, i) > 1 ? BINS : (size_t)spread_bin(at(ratios, i));
        counts[bin]++;
        fullest = MAX(fullest, counts[bin]);
    }
    size_t room = (size_t)MAX(terminal_width() - LABEL_WIDTH, 1);
    for (int bin = 0; bin < BINS + (counts[BINS] > 0); bin++) {
        g_autofree char *bar = g_strnfill((counts[bin] * room + fullest - 1) / fullest, '#');
        g_autofree char *label = bin < BINS ? g_strdup_printf("%d-%d%%", 10 * bin, 10 * bin + 10)
                                            : g_strdup("over 100%");
        printf("%11s %7zu%s%s\n", label, counts[bin], *bar ? "  " : "", bar);
    }
}
