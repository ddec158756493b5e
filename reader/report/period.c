#include "reader/report/period.h"

#include <string.h>
#include <time.h>

static struct tm local(int64_t time)
{
    struct tm parts = {0};
    localtime_r(&(time_t){time}, &parts);
    return parts;
}

struct words period_label(enum period period, int64_t time)
{
    struct tm parts = local(time);
    struct words label;
    strftime(label.text, sizeof label.text,
             period == BY_DAY    ? "%F"
             : period == BY_WEEK ? "%G-W%V"
                                 : "%Y-%m",
             &parts);
    return label;
}

/* By bisection, since in some zones midnight can be skipped or come twice. */
int64_t period_end(enum period period, int64_t time)
{
    struct words label = period_label(period, time);
    int64_t after = time + (period == BY_DAY ? 2 : 32) * DAY;
    while (after - time > 1) {
        int64_t middle = time + (after - time) / 2;
        *(strcmp(period_label(period, middle).text, label.text) == 0 ? &time : &after) = middle;
    }
    return after;
}

static bool are_edges(enum period period, struct window window)
{
    return period_end(period, window.start - 1) == window.start &&
           period_end(period, window.end - 1) == window.end;
}

struct window window_before(struct window window)
{
    struct tm start = local(window.start), end = local(window.end);
    int64_t length = window.end - window.start;
    if (are_edges(BY_MONTH, window))
        start.tm_mon -= 12 * (end.tm_year - start.tm_year) + end.tm_mon - start.tm_mon;
    else if (are_edges(BY_DAY, window))
        start.tm_mday -= (int)((length + DAY / 2) / DAY);
    else
        return (struct window){MAX(0, window.start - length), window.start};
    start.tm_isdst = -1;
    int64_t earlier = mktime(&start);
    return (struct window){MAX(0, earlier), window.start};
}
