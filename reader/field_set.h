/* The fields of a kind of row, as users name them. */
#pragma once

#include "common/error.h"
#include "common/record.h"

struct field_set {
    const struct field *fields;
    size_t count;
};

extern const struct field_set record_field_set;

/* A short name for the top of a table. Free with g_free. */
char *field_heading(const struct field *field);

/* By name, heading or sacct's name, in any case. */
const struct field *field_set_find(const struct field_set *set, const char *name, GError **error);

/* Adds the fields of a --format list to `columns`. A leading + stands for `usual`. */
bool field_set_select(const struct field_set *set, const char *names, const char *usual,
                      GPtrArray *columns, GError **error);

struct sort_key {
    const struct field *field;
    bool descending;
};

/* Adds the keys of a --sort list to `keys`. */
bool field_set_read_sort(const struct field_set *set, const char *names, GArray *keys,
                         GError **error);

void field_set_print(const struct field_set *set);
