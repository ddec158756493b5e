#include "reader/window.h"

#include "common/slurm_compat.h"
#include "reader/human.h"

#include <string.h>

/* sacct reads shorter numbers as MMDDYY. */
#define SHORTEST_EPOCH 9

/* Slurm would take 30 February for a day in March, and 2026-03 for the 20th month. */
static bool is_impossible_date(const char *text)
{
    if (strspn(text, "0123456789") != 4 || text[4] != '-')
        return false;
    char *at;
    int64_t year = g_ascii_strtoll(text, &at, 10), month = g_ascii_strtoll(at + 1, &at, 10);
    int64_t day = *at == '-' ? g_ascii_strtoll(at + 1, NULL, 10) : 0;
    return day > 31 || month > 12 ||
           !g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year);
}

bool time_parse(const char *text, int64_t *time, GError **error)
{
    if (strlen(text) >= SHORTEST_EPOCH &&
        g_ascii_string_to_signed(text, 10, 0, INT64_C(1) << 40, time, NULL))
        return true;
    if (g_str_has_prefix(text, "1970-01-01")) { /* Slurm's answer for this is its mark of failure */
        *time = 0;
        return true;
    }
    *time = is_impossible_date(text) ? 0 : slurm_parse_time(text, true);
    return *time > 0 ||
           fail_as(error, ERROR_USAGE,
                   "'%s' is not a time such as 2026-03-01, 2026-03-01T14:30, today or now-7days",
                   text);
}

bool window_parse(const struct options *options, struct window *window, GError **error)
{
    *window = (struct window){UNKNOWN, UNKNOWN};
    if ((options->start && !time_parse(options->start, &window->start, error)) ||
        (options->end && !time_parse(options->end, &window->end, error)))
        return false;
    return !known(window->end) || window->start < window->end ||
           fail_as(error, ERROR_USAGE, "the start, %s, is not before the end, %s",
                   human_time(window->start).text, human_time(window->end).text);
}
