#include "reader/human.h"

#include "common/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

struct words words(const char *format, ...)
{
    struct words result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

struct words human_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < G_N_ELEMENTS(units); unit++)
        bytes /= 1024;
    return words("%.*f %s", unit ? 2 : 0, bytes, units[unit]);
}

struct words human_duration(double seconds)
{
    int64_t whole = llround(fmin(seconds, 1e18));
    int hour = (int)(whole / 3600 % 24), minute = (int)(whole / 60 % 60),
        second = (int)(whole % 60);
    if (whole >= 86400)
        return words("%" PRId64 "-%02d:%02d:%02d", whole / 86400, hour, minute, second);
    return words("%02d:%02d:%02d", hour, minute, second);
}

struct words human_percent(double ratio)
{
    return words("%.1f%%", 100 * ratio);
}

struct words human_time(int64_t time)
{
    struct words result = {""};
    struct tm local;
    if (localtime_r(&(time_t){time}, &local))
        strftime(result.text, sizeof result.text, "%Y-%m-%dT%H:%M:%S", &local);
    return result;
}

static bool reorders_text(gunichar character)
{
    return (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

void append_safe_text(GString *out, const char *text)
{
    while (*text) {
        size_t plain = 0;
        while (text[plain] >= ' ' && text[plain] <= '~')
            plain++;
        if (plain > 0) {
            g_string_append_len(out, text, (gssize)plain);
            text += plain;
            continue;
        }
        gunichar character = (unsigned char)*text;
        if (character >= 0x80)
            character = g_utf8_get_char_validated(text, -1);
        bool invalid = character > 0x10ffff;
        const char *next = invalid ? text + 1 : g_utf8_next_char(text);
        if (character == '\n')
            g_string_append(out, "\\n");
        else if (invalid || character < 0x20 || (character >= 0x7f && character < 0xa0))
            g_string_append_printf(out, "\\x%02x", invalid ? (unsigned char)*text : character);
        else if (reorders_text(character))
            g_string_append_printf(out, "\\u%04x", character);
        else
            g_string_append_len(out, text, next - text);
        text = next;
    }
}

static void append_note_codes(GString *out, int64_t notes)
{
    const char *separator = "";
    for (int bit = 0; bit < NOTE_COUNT; bit++) {
        if (notes >> bit & 1) {
            g_string_append(out, separator);
            g_string_append(out, record_notes[bit].code);
            separator = ",";
        }
    }
}

/* As %.1f, at a fraction of printf's cost. */
static void append_tenths(GString *out, double value)
{
    append_real(out, nearbyint(10 * value) / 10);
}

void append_human_value(GString *out, const struct field *field, const void *row)
{
    if (!field_is_known(row, field))
        return;
    switch (field->kind) {
    case KIND_TEXT:
    case KIND_JSON:
        append_safe_text(out, FIELD_TEXT(row, field));
        break;
    case KIND_NUMBER:
        append_integer(out, FIELD_INTEGER(row, field));
        break;
    case KIND_TIME:
        g_string_append(out, human_time(FIELD_INTEGER(row, field)).text);
        break;
    case KIND_DURATION:
        g_string_append(out, human_duration((double)FIELD_INTEGER(row, field)).text);
        break;
    case KIND_BYTES:
        g_string_append(out, human_bytes((double)FIELD_INTEGER(row, field)).text);
        break;
    case KIND_FLAG:
        g_string_append(out, FIELD_INTEGER(row, field) ? "yes" : "no");
        break;
    case KIND_NOTES:
        append_note_codes(out, FIELD_INTEGER(row, field));
        break;
    case KIND_SECONDS:
        g_string_append(out, human_duration(FIELD_REAL(row, field)).text);
        break;
    case KIND_REAL:
        append_tenths(out, FIELD_REAL(row, field));
        break;
    case KIND_RATIO:
        append_tenths(out, 100 * FIELD_REAL(row, field));
        g_string_append_c(out, '%');
        break;
    }
}

static void print_safely(FILE *stream, const char *prefix, const char *format, va_list arguments)
    G_GNUC_PRINTF(3, 0);

static void print_safely(FILE *stream, const char *prefix, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autoptr(GString) line = g_string_new(prefix);
    append_safe_text(line, text);
    fprintf(stream, "%s\n", line->str);
}

void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_safely(stdout, "", format, arguments);
    va_end(arguments);
}

void print_remark(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    print_safely(stderr, "jobeff: ", format, arguments);
    va_end(arguments);
}

const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}
