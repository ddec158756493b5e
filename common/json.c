#include "common/json.h"

#include <string.h>

/* Before 2.76, GLib's own append costs several calls, and a record takes hundreds. */
static inline void append_bytes(GString *out, const char *bytes, size_t count)
{
    if (G_UNLIKELY(out->len + count >= out->allocated_len)) {
        g_string_append_len(out, bytes, (gssize)count);
        return;
    }
    memcpy(out->str + out->len, bytes, count);
    out->len += count;
    out->str[out->len] = '\0';
}

void append_integer(GString *out, int64_t value)
{
    char digits[24], *end = digits + sizeof digits, *at = end;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        *--at = (char)('0' + rest % 10);
    } while (rest /= 10);
    if (value < 0)
        *--at = '-';
    append_bytes(out, at, (size_t)(end - at));
}

void append_real(GString *out, double value)
{
    if (!(fabs(value) < 1e12)) {
        g_string_append_printf(out, "%.0f", value);
        return;
    }
    int64_t millionths = llround(fabs(value) * 1e6);
    if (value < 0 && millionths)
        g_string_append_c(out, '-');
    append_integer(out, millionths / 1000000);
    g_string_append_c(out, '.');
    int64_t rest = millionths % 1000000;
    do {
        g_string_append_c(out, (char)('0' + rest / 100000));
        rest = rest % 100000 * 10;
    } while (rest);
}

void json_append_string(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        /* JSON allows DEL and the C1 controls, but a terminal acts on them. */
        bool c1_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        if (c1_control)
            at++;
        if (*at == '"' || *at == '\\')
            g_string_append_c(out, '\\');
        if (*at < 0x20 || *at == 0x7f || c1_control)
            g_string_append_printf(out, "\\u%04x", *at);
        else
            g_string_append_c(out, (char)*at);
    }
    g_string_append_c(out, '"');
}

static void append_notes(GString *out, int64_t notes)
{
    g_string_append_c(out, '[');
    for (int bit = 0; bit < NOTE_COUNT; bit++) {
        if (!(notes >> bit & 1))
            continue;
        if (out->str[out->len - 1] != '[')
            g_string_append_c(out, ',');
        json_append_string(out, record_notes[bit].code);
    }
    g_string_append_c(out, ']');
}

static void append_value(GString *out, const struct field *field, const void *row)
{
    if (!field_is_known(row, field))
        append_bytes(out, "null", 4);
    else if (field->kind == KIND_FLAG)
        g_string_append(out, FIELD_INTEGER(row, field) ? "true" : "false");
    else if (field->kind == KIND_NOTES)
        append_notes(out, FIELD_INTEGER(row, field));
    else if (field->kind == KIND_JSON)
        g_string_append(out, FIELD_TEXT(row, field));
    else if (field->kind == KIND_TEXT)
        json_append_string(out, FIELD_TEXT(row, field));
    else if (field_storage(field) == AS_REAL)
        append_real(out, FIELD_REAL(row, field));
    else
        append_integer(out, FIELD_INTEGER(row, field));
}

static void append_member(GString *out, bool first, const struct field *field, const void *row)
{
    append_bytes(out, first ? "{\"" : ",\"", 2);
    append_bytes(out, field->name, strlen(field->name));
    append_bytes(out, "\":", 2);
    append_value(out, field, row);
}

void json_append_object(GString *out, const struct field *const *fields, size_t count,
                        const void *row)
{
    for (size_t i = 0; i < count; i++)
        append_member(out, i == 0, fields[i], row);
    append_bytes(out, "}\n", 2);
}

void json_append_record(GString *out, const struct record *record)
{
    for (size_t i = 0; i < FIELD_COUNT; i++)
        append_member(out, i == 0, &record_fields[i], record);
    append_bytes(out, "}\n", 2);
}
