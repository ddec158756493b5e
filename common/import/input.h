/* A plain or gzipped stream, by lines or by bytes. */
#pragma once

#include "common/error.h"

#include <stdint.h>

#define LONGEST_LINE (32 << 20)

struct input;

/* Takes over the descriptor. */
struct input *input_open(int descriptor);
void input_close(struct input *input);

/* The first few kilobytes, after any byte order mark, without consuming them. */
const char *input_peek(struct input *input);

struct line {
    char *text; /* without its ending; lasts until the next read */
    size_t length;
    int64_t number;
    bool ended; /* false for a last line with no newline */
};

/* False at the end, or on a failure. */
bool input_line(struct input *input, struct line *line);

/* EOF at the end, or on a failure. */
int input_byte(struct input *input);
int64_t input_line_number(const struct input *input);

/* Why reading stopped early; NULL if it has not. */
const char *input_failure(const struct input *input);
