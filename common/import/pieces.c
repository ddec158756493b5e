#include "common/import/pieces.h"

#include <stdint.h>
#include <string.h>

typedef unsigned char block __attribute__((vector_size(16)));
typedef uint64_t words __attribute__((vector_size(16)));

#define BIT_OF_EACH_BYTE UINT64_C(0x0101010101010101)

/* Cells are too short for strchr to pay, so this finds the delimiters of a whole block at once. */
static void cut_at_byte(struct pieces *pieces, size_t length, unsigned char delimiter)
{
    char *text = pieces->text, *end = text + length, **at = pieces->at;
    words unusual = {0};
    memset(end, delimiter == 'x' ? 'y' : 'x', sizeof(block));
    *at++ = text;
    for (; text < end; text += sizeof(block)) {
        block bytes;
        memcpy(&bytes, text, sizeof bytes);
        words delimiters = (words)(bytes == delimiter), cut = (words)bytes & ~delimiters;
        unusual |= (words)(bytes <= ' ') & ~delimiters;
        memcpy(text, &cut, sizeof cut);
#pragma GCC unroll 2
        for (size_t i = 0; i < 2; i++)
            for (uint64_t left = GUINT64_FROM_LE(delimiters[i]) & BIT_OF_EACH_BYTE; left;
                 left &= left - 1)
                *at++ = text + 8 * i + (unsigned)__builtin_ctzll(left) / 8 + 1;
    }
    *end = '\0';
    pieces->count = (size_t)(at - pieces->at);
    pieces->plain = !unusual[0] && !unusual[1];
}

/* The quote that ends a quoted field; NULL if the field is not properly quoted. */
static char *closing_quote(char *field, const char *delimiter, bool *unclosed)
{
    char *quote = field;
    while ((quote = strchr(quote + 1, '"')) && quote[1] == '"')
        quote++;
    *unclosed = !quote;
    return quote && (!quote[1] || g_str_has_prefix(quote + 1, delimiter)) ? quote : NULL;
}

static void unquote(char *field, const char *quote)
{
    char *to = field;
    for (const char *from = field + 1; from < quote; from += *from == '"' ? 2 : 1)
        *to++ = *from;
    *to = '\0';
}

static bool cut_at_text(struct pieces *pieces, const char *delimiter, bool quoting)
{
    for (char *field = pieces->text, *end;; field = end + strlen(delimiter)) {
        bool unclosed = false;
        char *quote = quoting && *field == '"' ? closing_quote(field, delimiter, &unclosed) : NULL;
        if (unclosed)
            return false;
        if ((end = strstr(quote ? quote + 1 : field, delimiter)))
            *end = '\0';
        if (quote)
            unquote(field, quote);
        pieces->quoted |= quote != NULL;
        pieces->at[pieces->count++] = field;
        if (!end)
            return true;
    }
}

bool pieces_cut(struct pieces *pieces, const char *text, size_t length, const char *delimiter,
                bool quoting)
{
    if (length + sizeof(block) > pieces->room) {
        pieces->room = 2 * length + sizeof(block);
        pieces->text = g_realloc(pieces->text, pieces->room);
        pieces->at = g_renew(char *, pieces->at, pieces->room);
    }
    *(char *)mempcpy(pieces->text, text, length) = '\0';
    pieces->count = 0;
    pieces->quoted = pieces->plain = false;
    if (delimiter[1] || (quoting && memchr(text, '"', length)))
        return cut_at_text(pieces, delimiter, quoting);
    cut_at_byte(pieces, length, (unsigned char)*delimiter);
    return true;
}

void pieces_clear(struct pieces *pieces)
{
    g_free(pieces->at);
    g_free(pieces->text);
}
