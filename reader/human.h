/* Values as people read them. */
#pragma once

#include "common/record.h"

/* A short text returned by value, so that several can go in one printf. */
struct words {
    char text[96];
};

struct words words(const char *format, ...) G_GNUC_PRINTF(1, 2);

struct words human_bytes(double bytes);      /* 5.58 GiB */
struct words human_duration(double seconds); /* 1-02:03:04, as Slurm */
struct words human_percent(double ratio);    /* 26.5% */
struct words human_time(int64_t time);       /* 2026-03-01T10:00:00, in $TZ */

/* Spells out whatever a terminal would act on, or that would reorder the line. */
void append_safe_text(GString *out, const char *text);

/* Appends nothing for an unknown value. */
void append_human_value(GString *out, const struct field *field, const void *row);

/* printf, with the result made safe for a terminal and a newline added. */
void print_line(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The same on standard error, after the program's name. */
void print_remark(const char *format, ...) G_GNUC_PRINTF(1, 2);

const char *plural(int64_t count);
