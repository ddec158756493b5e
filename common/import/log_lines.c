/* jobeff's own log, and the output of jobeff list --json. */
#include "common/import/import.h"
#include "common/job_id.h"

#include <inttypes.h>
#include <json.h>
#include <string.h>

#define LARGEST_FIGURE 1e18

static bool read_notes(json_object *list, int64_t *notes)
{
    for (size_t i = 0; i < json_object_array_length(list); i++) {
        const char *name = json_object_get_string(json_object_array_get_idx(list, i));
        int bit = name ? note_named(name) : -1;
        if (bit < 0)
            return false;
        *notes |= 1 << bit;
    }
    return true;
}

static bool read_field(json_object *value, const struct field *field, struct record *record)
{
    json_type type = json_object_get_type(value);
    double number =
        type == json_type_int || type == json_type_double ? json_object_get_double(value) : NAN;
    bool in_range =
        number >= 0 && number < (field->kind == KIND_TIME ? (double)END_OF_TIME : LARGEST_FIGURE);
    switch (field->kind) {
    case KIND_NOTES:
        return type == json_type_array && read_notes(value, &record->notes);
    case KIND_FLAG:
        FIELD_INTEGER(record, field) = json_object_get_boolean(value);
        return type == json_type_boolean;
    case KIND_JSON:
        FIELD_TEXT(record, field) =
            json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
        return type == json_type_array && g_utf8_validate(FIELD_TEXT(record, field), -1, NULL);
    case KIND_TEXT:
        FIELD_TEXT(record, field) = json_object_get_string(value);
        return type == json_type_string && g_utf8_validate(FIELD_TEXT(record, field), -1, NULL);
    default:
        if (field_storage(field) == AS_REAL)
            FIELD_REAL(record, field) = number;
        else
            FIELD_INTEGER(record, field) = json_object_get_int64(value);
        return in_range && (field_storage(field) == AS_REAL || number == floor(number));
    }
}

static bool read_record(json_object *object, struct record *record, GError **error)
{
    record_clear(record);
    record->schema = UNKNOWN;
    for (const struct field *field = record_fields; field < record_fields + FIELD_COUNT; field++) {
        json_object *value = json_object_object_get(object, field->name);
        if (value && !read_field(value, field, record))
            return fail(error, "%.60s is not a value of %s", json_object_to_json_string(value),
                        field->name);
        if (record->schema > RECORD_SCHEMA)
            return fail(error, "it has schema %" PRId64 ", from a newer jobeff", record->schema);
    }
    struct job_id id;
    const char *rest = record->id ? job_id_parse(record->id, &id) : NULL;
    return (known(record->schema) && rest && !*rest) ||
           fail(error, "it is not a jobeff record: it needs a schema and a job id");
}

static bool import_line(struct import *import, json_tokener *tokener, const struct line *line,
                        GError **error)
{
    json_tokener_reset(tokener);
    json_object *object = json_tokener_parse_ex(tokener, line->text, (int)line->length);
    g_autoptr(GError) fault = NULL;
    struct record record;
    /* Not by JSON_TOKENER_STRICT, with which json-c 0.18 refuses any text beyond ASCII. */
    if (!json_object_is_type(object, json_type_object) ||
        json_tokener_get_parse_end(tokener) < line->length) {
        import_refuse_row(import, line->number, "it is not one whole JSON object");
    } else if (!read_record(object, &record, &fault)) {
        import_refuse_row(import, line->number, "%s", fault->message);
    } else {
        if (!record.cluster || !*record.cluster)
            record.cluster = import->cluster;
        import_record(import, &record, ORIGIN_FILE, line->number, error);
    }
    json_object_put(object);
    return !*error;
}

bool import_log(struct import *import, struct input *input, GError **error)
{
    json_tokener *tokener = json_tokener_new();
    for (struct line line; input_line(input, &line);)
        if (line.text[strspn(line.text, " \t")] && !import_line(import, tokener, &line, error))
            break;
    json_tokener_free(tokener);
    return !*error;
}
