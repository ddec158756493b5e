#include "reader/delimited.h"

#include "common/json.h"
#include "reader/human.h"

#include <string.h>

void append_delimited_header(GString *out, const struct field *const *columns, size_t count,
                             char delimiter)
{
    for (size_t i = 0; i < count; i++) {
        g_string_append(out, columns[i]->name);
        g_string_append_c(out, i + 1 < count ? delimiter : '\n');
    }
}

/* Replaces each `special` from `start` on. */
static void escape(GString *out, size_t start, char special, const char *replacement)
{
    g_autofree char *text = g_strdup(out->str + start);
    g_string_truncate(out, start);
    for (const char *at = text; *at; at++)
        g_string_append_len(out, *at == special ? replacement : at, *at == special ? -1 : 1);
}

static void append_csv_text(GString *out, const struct field *field, const void *row)
{
    size_t start = out->len;
    append_human_value(out, field, row);
    char first = out->str[start + strspn(out->str + start, " ")];
    if (first && strchr("=+-@", first))
        g_string_insert_c(out, (gssize)start, '\'');
    /* In some locales a spreadsheet splits at semicolons, which would start a new cell. */
    if (!strpbrk(out->str + start, ",;\""))
        return;
    escape(out, start, '"', "\"\"");
    g_string_insert_c(out, (gssize)start, '"');
    g_string_append_c(out, '"');
}

static void append_csv_value(GString *out, const struct field *field, const void *row)
{
    if (field_storage(field) == AS_TEXT || field->kind == KIND_NOTES)
        append_csv_text(out, field, row);
    else if (field->kind == KIND_FLAG)
        g_string_append(out, FIELD_INTEGER(row, field) ? "true" : "false");
    else if (field_storage(field) == AS_REAL)
        append_real(out, FIELD_REAL(row, field));
    else
        append_integer(out, FIELD_INTEGER(row, field));
}

void append_csv_row(GString *out, const struct field *const *columns, size_t count, const void *row)
{
    for (size_t i = 0; i < count; i++) {
        if (field_is_known(row, columns[i]))
            append_csv_value(out, columns[i], row);
        g_string_append_c(out, i + 1 < count ? ',' : '\n');
    }
}

void append_parsable_row(GString *out, const struct field *const *columns, size_t count,
                         const void *row)
{
    for (size_t i = 0; i < count; i++) {
        size_t start = out->len;
        append_human_value(out, columns[i], row);
        if (strchr(out->str + start, '|'))
            escape(out, start, '|', "\\x7c");
        g_string_append_c(out, i + 1 < count ? '|' : '\n');
    }
}
