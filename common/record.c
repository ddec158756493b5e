#include "common/record.h"

#include <string.h>

const struct field record_fields[FIELD_COUNT] = {
#define X(name, kind, help) {#name, KIND_##kind, offsetof(struct record, name), help},
    RECORD_FIELDS(X)
#undef X
};

const struct note record_notes[NOTE_COUNT] = {
#define X(symbol, code, meaning) {#code, meaning},
    RECORD_NOTES(X)
#undef X
};

void record_clear(struct record *record)
{
    static const struct record blank = {
#define X(name, kind, help) \
    .name = _Generic((C_TYPE_##kind)0, int64_t : UNKNOWN, double : NAN, default : NULL),
        RECORD_FIELDS(X)
#undef X
    };
    *record = blank;
    record->schema = RECORD_SCHEMA;
    record->notes = 0;
}

void record_keep_texts(struct record *record, GStringChunk *texts)
{
    for (const struct field *field = record_fields; field < record_fields + FIELD_COUNT; field++)
        if (field_storage(field) == AS_TEXT && FIELD_TEXT(record, field))
            FIELD_TEXT(record, field) = g_string_chunk_insert(texts, FIELD_TEXT(record, field));
}

void record_copy_field(struct record *to, const struct record *from, const struct field *field)
{
    if (field_storage(field) == AS_INTEGER)
        FIELD_INTEGER(to, field) = FIELD_INTEGER(from, field);
    else if (field_storage(field) == AS_REAL)
        FIELD_REAL(to, field) = FIELD_REAL(from, field);
    else
        FIELD_TEXT(to, field) = FIELD_TEXT(from, field);
}

int note_named(const char *code)
{
    for (int bit = 0; bit < NOTE_COUNT; bit++)
        if (g_strcmp0(code, record_notes[bit].code) == 0)
            return bit;
    return -1;
}

void append_key_part(GString *key, const char *text)
{
    size_t length = text ? strlen(text) : 0, start = key->len;
    g_string_set_size(key, start + 1 + length);
    key->str[start] = text ? '\xff' : '\xfe';
    memcpy(key->str + start + 1, text ? text : "", length);
}
