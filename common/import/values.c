#include "common/import/values.h"

#include <string.h>
#include <time.h>

#define MOST_DIGITS 20
#define DIGITS_THAT_FIT 18 /* in an int64_t */
#define DAYS_BEFORE_1970 719469
#define LARGEST_VALUE 0x1p62
#define FIRST_EPOCH \
    100000000 /* 1973: anything less is something else, such as a spreadsheet's day count */
#define LAST_EPOCH (INT64_C(1) << 35)

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline const char *read_digits(const char *text, double *value)
{
    const char *at = text;
    uint64_t whole = 0;
    for (; is_digit(*at); at++)
        whole = whole * 10 + (uint64_t)(*at - '0');
    *value = (double)(int64_t)whole;
    if (at - text > DIGITS_THAT_FIT)
        for (*value = 0, at = text; is_digit(*at) && at - text < MOST_DIGITS; at++)
            *value = *value * 10 + (*at - '0');
    return at > text ? at : NULL;
}

/* Stays at the point if no digits follow it. */
static const char *add_fraction(const char *point, double *value)
{
    double fraction, scale = 1;
    const char *end = read_digits(point + 1, &fraction);
    if (!end)
        return point;
    while (++point < end)
        scale *= 10;
    *value += fraction / scale;
    return end;
}

static const char *read_scaled(const char *text, double step, double bare_unit, int64_t *result)
{
    static const char units[] = "KMGTP";
    double value;
    const char *start = text;
    if (!(text = read_digits(text, &value)))
        return NULL;
    if (*text == '.')
        text = add_fraction(text, &value);
    const char *unit = *text ? strchr(units, *text) : NULL;
    /* sacct prints two decimals at most; 1.000 is a thousand in many spreadsheets. */
    if (!unit && text - start > 4 && text[-4] == '.')
        return NULL;
    for (const char *each = units; unit && each <= unit; each++)
        value *= step;
    value *= unit ? 1 : bare_unit;
    *result = value < LARGEST_VALUE ? (int64_t)(value + 0.5) : UNKNOWN; /* Slurm's "not set" */
    return text + (unit != NULL);
}

const char *read_size(const char *text, int64_t bare_unit, int64_t *bytes)
{
    return read_scaled(text, 1024, (double)bare_unit, bytes);
}

bool read_count(const char *text, int64_t *count)
{
    double value;
    const char *end = read_digits(text, &value);
    if (end && !*end && value < LARGEST_VALUE) {
        *count = (int64_t)value;
        return true;
    }
    if (!(end = read_size(text, 1, count)) || *end)
        return false;
    if (g_ascii_isdigit(end[-1]))
        return !strchr(text, '.') || (double)*count == g_ascii_strtod(text, NULL);
    /* sacct abbreviates multiples of 512 only, unless --units makes it round. */
    if (*count == 0 || *count % 512 != 0)
        *count = UNKNOWN;
    return true;
}

bool read_energy(const char *text, int64_t *joules)
{
    const char *end = read_scaled(text, 1000, 1, joules);
    return end && !*end;
}

bool read_duration(const char *text, double *seconds)
{
    double days = 0, parts[3];
    const char *at = read_digits(text, &parts[0]);
    bool dash = at && *at == '-';
    if (dash) {
        days = parts[0];
        at = read_digits(at + 1, &parts[0]);
    }
    int count = 1;
    while (at && *at == ':' && count < 3)
        at = read_digits(at + 1, &parts[count++]);
    bool point = at && (*at == '.' || *at == ',');
    if (point)
        at = add_fraction(at, &parts[count - 1]);
    /* Without a fraction, 10:00 could be hours and minutes that a spreadsheet has shortened. */
    if (!at || *at || count == 1 || (count == 2 && (dash || !point)) || parts[count - 1] > 60 ||
        (count == 3 && parts[1] >= 60))
        return false;
    *seconds = 0;
    for (int i = 0; i < count; i++)
        *seconds = *seconds * 60 + parts[i];
    *seconds += days * 86400;
    return *seconds < 1e15;
}

/* As timegm, which takes a lock and searches. Years begin in March, so leap days come last. */
static int64_t as_if_utc(const struct tm *time)
{
    int64_t year = time->tm_year + 1900 - (time->tm_mon < 2), month = (time->tm_mon + 10) % 12;
    int64_t days = year * 365 + year / 4 - year / 100 + year / 400 + (month * 153 + 2) / 5 +
                   time->tm_mday - DAYS_BEFORE_1970;
    return ((days * 24 + time->tm_hour) * 60 + time->tm_min) * 60 + time->tm_sec;
}

/* mktime is slow, and a zone's offset changes only on a quarter hour. */
static int64_t from_local(struct tm *local)
{
    static _Thread_local struct {
        int64_t quarter, offset;
    } cache[1024];
    int64_t naive = as_if_utc(local), quarter = naive / QUARTER_HOUR;
    size_t slot = (size_t)quarter % G_N_ELEMENTS(cache);
    if (cache[slot].quarter != quarter) {
        local->tm_isdst = -1;
        cache[slot].quarter = quarter;
        cache[slot].offset = naive - mktime(local);
    }
    return naive - cache[slot].offset;
}

static int two_digits(const char *text)
{
    return (text[0] - '0') * 10 + text[1] - '0';
}

static bool read_zoned_time(const char *text, int64_t *time)
{
    g_autoptr(GDateTime) parsed = g_date_time_new_from_iso8601(text, NULL);
    if (parsed)
        *time = g_date_time_to_unix(parsed);
    return parsed && *time >= 0;
}

bool read_time(const char *text, int64_t *time)
{
    static const char pattern[] = "0000-00-00T00:00:00";
    double epoch;
    const char *end = read_digits(text, &epoch);
    if (end && !*end) {
        *time = epoch >= FIRST_EPOCH && epoch < (double)LAST_EPOCH ? (int64_t)epoch : UNKNOWN;
        return known(*time) || epoch == 0;
    }
#pragma GCC unroll 19
    for (size_t i = 0; i < sizeof pattern - 1; i++)
        if (pattern[i] == '0' ? !is_digit(text[i])
                              : text[i] != pattern[i] && !(pattern[i] == 'T' && text[i] == ' '))
            return false;
    if (text[strlen(pattern)])
        return read_zoned_time(text, time);
    int year = two_digits(text) * 100 + two_digits(text + 2), month = two_digits(text + 5);
    struct tm local = {.tm_year = year - 1900,
                       .tm_mon = month - 1,
                       .tm_mday = two_digits(text + 8),
                       .tm_hour = two_digits(text + 11),
                       .tm_min = two_digits(text + 14),
                       .tm_sec = two_digits(text + 17)};
    if (year < 1969 ||
        !g_date_valid_dmy((GDateDay)local.tm_mday, (GDateMonth)month, (GDateYear)year) ||
        local.tm_hour > 23 || local.tm_min > 59 || local.tm_sec > 60)
        return false;
    *time = year <= 1970 ? UNKNOWN : from_local(&local);
    return true;
}

static bool read_tres_count(const char *name, const char *text, bool usage, int64_t *count)
{
    double seconds;
    if (usage && strcmp(name, "cpu") == 0 && read_duration(text, &seconds)) {
        *count = llround(seconds * 1000);
        return true;
    }
    if (strcmp(name, "energy") == 0)
        return read_energy(text, count);
    const char *end = read_size(text, !usage && strcmp(name, "mem") == 0 ? MIB : 1, count);
    return end && !*end;
}

/* Of usage, only cpu, mem and gres/... matter. */
static bool is_unused_figure(const char *entry)
{
    return *entry != 'c' && *entry != 'm' && *entry != 'g';
}

bool read_tres(const char *text, bool usage, struct tres *tres)
{
    static const char *const unmeasured[] = {"NONE", "INVALID", "UNLIMITED", "INFINITE", "inf",
                                             "N/A",  "-1",      "-2",        NULL};
    for (const char *end; *text; text = *end ? end + 1 : end) {
        char entry[256];
        end = strchrnul(text, ',');
        if (usage && is_unused_figure(text))
            continue;
        if (end - text >= (ptrdiff_t)sizeof entry)
            return false;
        *(char *)mempcpy(entry, text, (size_t)(end - text)) = '\0';
        /* Searching the fresh copy would stall on the stores that made it. */
        const char *equals = memrchr(text, '=', (size_t)(end - text));
        if (!equals)
            return false;
        char *value = entry + (equals - text);
        *value++ = '\0';
        int64_t count;
        if (read_tres_count(entry, value, usage, &count))
            tres_add(tres, entry, count);
        else if (!g_strv_contains(unmeasured, value))
            return false;
    }
    return true;
}

const char *read_state(const char *text)
{
    size_t length = strcspn(text, " +");
    if (text[length] == ' ' && g_ascii_strncasecmp(text + length, " by ", 4) != 0)
        return NULL;
    return state_named(text, length);
}
