#include "common/import/input.h"

#include "common/conf_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#define CHUNK (128 << 10)
#define CAPACITY (LONGEST_LINE + CHUNK + 1)

struct input {
    gzFile file;
    char *buffer, *next, *end;
    int64_t lines_read;
    bool cut_short; /* zlib 1.3.2 says so with the last data, and not again */
    char *failure;
};

struct input *input_open(int descriptor)
{
    struct input *input = g_new0(struct input, 1);
    input->file = gzdopen(descriptor, "r");
    input->next = input->end = input->buffer = g_malloc(CAPACITY);
    return input;
}

void input_close(struct input *input)
{
    gzclose(input->file);
    g_free(input->buffer);
    g_free(input->failure);
    g_free(input);
}

static bool refill(struct input *input)
{
    size_t kept = (size_t)(input->end - input->next);
    if (!input->failure && kept > LONGEST_LINE)
        input->failure = g_strdup_printf("line %" PRId64 " is longer than the limit of %d MiB",
                                         input->lines_read + 1, LONGEST_LINE >> 20);
    if (input->failure)
        return false;
    input->next = memmove(input->buffer, input->next, kept);
    int count = gzread(input->file, input->next + kept, CHUNK), status;
    input->end = input->next + kept + MAX(count, 0);
    *input->end = '\0';
    gzerror(input->file, &status);
    input->cut_short |= status == Z_BUF_ERROR;
    if (count <= 0 && (status != Z_OK || input->cut_short))
        input->failure = g_strdup(status == Z_ERRNO ? g_strerror(errno)
                                                    : "the gzip data is damaged or cut short");
    return count > 0;
}

const char *input_peek(struct input *input)
{
    refill(input);
    if (g_str_has_prefix(input->next, UTF8_BOM))
        input->next += strlen(UTF8_BOM);
    return input->next;
}

bool input_line(struct input *input, struct line *line)
{
    char *newline;
    while (!(newline = memchr(input->next, '\n', (size_t)(input->end - input->next))))
        if (!refill(input))
            break;
    if (!newline && (input->failure || input->next == input->end))
        return false;
    char *end = newline ? newline : input->end;
    *line = (struct line){input->next, (size_t)(end - input->next), ++input->lines_read,
                          newline != NULL};
    input->next = newline ? newline + 1 : end;
    while (line->length > 0 && line->text[line->length - 1] == '\r')
        line->length--;
    line->text[line->length] = '\0';
    return true;
}

int input_byte(struct input *input)
{
    if (input->next == input->end && !refill(input))
        return EOF;
    input->lines_read += *input->next == '\n';
    return (unsigned char)*input->next++;
}

int64_t input_line_number(const struct input *input)
{
    return input->lines_read + 1;
}

const char *input_failure(const struct input *input)
{
    return input->failure;
}
