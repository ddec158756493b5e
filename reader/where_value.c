#include "reader/where_value.h"

#include "common/import/values.h"
#include "reader/suggestion.h"
#include "reader/window.h"

#include <string.h>

struct unit {
    const char *names; /* each between blanks */
    double size;
};

static const struct unit PLAIN[] = {{"  ", 1}, {0}};
static const struct unit RATIOS[] = {{"  ", 1}, {" % ", 0.01}, {0}};
static const struct unit SIZES[] = {{"  b ", 1},
                                    {" k kb kib ", 0x1p10},
                                    {" m mb mib ", 0x1p20},
                                    {" g gb gib ", 0x1p30},
                                    {" t tb tib ", 0x1p40},
                                    {0}};
static const struct unit LENGTHS[] = {{"  s sec seconds ", 1},
                                      {" m min minute minutes ", 60},
                                      {" h hour hours ", 3600},
                                      {" d day days ", 86400},
                                      {0}};

static bool read_with_unit(const char *text, const struct unit *units, double *number)
{
    char *end;
    *number = g_ascii_strtod(text, &end);
    g_autofree char *name = g_strconcat(" ", end, " ", NULL);
    while (units->names && !strcasestr(units->names, name))
        units++;
    /* To the precision of a record, so that 7% equals 0.07. */
    *number = round(*number * units->size * 1e6) / 1e6;
    return end > text && units->names && isfinite(*number);
}

static bool read_number(const struct field *field, const char *text, double *number, GError **error)
{
    const char *examples = "12";
    bool understood;
    switch (field->kind) {
    case KIND_RATIO:
        examples = "20% or 0.2";
        /* A bare 20 is surely meant as a percentage, and would match everything or nothing. */
        understood = read_with_unit(text, RATIOS, number) && (*number <= 2 || strchr(text, '%'));
        break;
    case KIND_BYTES:
        examples = "512M or 4G";
        understood = read_with_unit(text, SIZES, number);
        break;
    case KIND_DURATION:
    case KIND_SECONDS:
        examples = "90s, 10m, 2h or 1-00:00:00";
        understood = read_with_unit(text, LENGTHS, number) || read_duration(text, number);
        break;
    case KIND_FLAG:
        examples = "true or false";
        *number = g_strv_contains((const char *const[]){"true", "yes", "1", NULL}, text);
        understood =
            *number > 0 || g_strv_contains((const char *const[]){"false", "no", "0", NULL}, text);
        break;
    default:
        understood = read_with_unit(text, PLAIN, number);
    }
    return understood || fail_as(error, ERROR_USAGE, "%s takes a value such as %s, not '%s'",
                                 field->name, examples, text);
}

static bool compare_notes(struct query *query, const char *comparison, const char *code,
                          GError **error)
{
    int bit = note_named(code);
    struct suggestion nearest = suggestion_begin(code);
    for (int i = 0; i < NOTE_COUNT; i++)
        suggestion_offer(&nearest, record_notes[i].code);
    if (bit < 0)
        return fail_as(error, ERROR_USAGE, "unknown note '%s'%s", code,
                       suggestion_text(&nearest, "").text);
    g_string_append_printf(query->conditions, "(notes & %d) %s 0", 1 << bit,
                           strcmp(comparison, "<>") == 0 ? "=" : "<>");
    return true;
}

const char *where_state(const char *text, GError **error)
{
    const char *state = state_named(text, strlen(text));
    if (state_is_final(state))
        return state;
    fail_as(error, ERROR_USAGE,
            "'%s' is not a state that a run ends in, such as COMPLETED, FAILED, CANCELLED, TIMEOUT "
            "or OOM",
            text);
    return NULL;
}

static bool compare_text(struct query *query, const struct field *field, const char *comparison,
                         const char *text, GError **error)
{
    bool contains = *comparison == '~';
    if (!contains && field == &record_fields[FIELD_state] && !(text = where_state(text, error)))
        return false;
    if (contains)
        g_string_append_printf(query->conditions, "instr(\"%s\", ", field->name);
    else
        g_string_append_printf(query->conditions, "\"%s\" %s ", field->name, comparison);
    query_append_text(query, text);
    g_string_append(query->conditions, contains ? ") > 0" : "");
    return true;
}

bool where_compare(struct query *query, const struct field *field, const char *comparison,
                   const char *value, GError **error)
{
    query->tested[field - record_fields] = true;
    bool equal = strcmp(comparison, "=") == 0, ordered = !equal && strcmp(comparison, "<>") != 0;
    if (!value) {
        const char *test = field->kind == KIND_NOTES ? (equal ? "= 0" : "<> 0")
                           : equal                   ? "IS NULL"
                                                     : "IS NOT NULL";
        g_string_append_printf(query->conditions, "\"%s\" %s", field->name, test);
        return !ordered || fail_as(error, ERROR_USAGE, "null goes with = or !=");
    }
    if (field->kind == KIND_NOTES && (!ordered || *comparison == '~'))
        return compare_notes(query, comparison, value, error);
    if (field == &record_fields[FIELD_id] && ordered && *comparison != '~')
        return fail_as(error, ERROR_USAGE, "id is text: compare job_id instead");
    if (field_storage(field) == AS_TEXT)
        return compare_text(query, field, comparison, value, error);
    if (*comparison == '~' || field->kind == KIND_NOTES)
        return fail_as(error, ERROR_USAGE, "%s does not go with %s", field->name, comparison);

    int64_t time = 0;
    double number = 0;
    if (!(field->kind == KIND_TIME ? time_parse(value, &time, error)
                                   : read_number(field, value, &number, error)))
        return false;
    g_string_append_printf(query->conditions, "\"%s\" %s ", field->name, comparison);
    if (field->kind == KIND_TIME) /* PostgreSQL would use no index with a real */
        query_append_integer(query, time);
    else
        query_append_real(query, number);
    return true;
}
