#include "common/import/pieces.h"

#include <stdint.h>
#include <string.h>

#define EVERY_BYTE UINT64_C(0x0101010101010101)

static inline void add(struct pieces *pieces, char *piece)
{
    if (pieces->count == pieces->room)
        pieces->at = g_renew(char *, pieces->at, pieces->room = 2 * pieces->room + 64);
    pieces->at[pieces->count++] = piece;
}

/* Cells are too short for strchr to pay, so this finds the delimiters in eight bytes at once. */
static void cut_at_byte(struct pieces *pieces, const char *text, size_t length, char delimiter)
{
    const uint64_t low_bits = 0x7f * EVERY_BYTE;
    add(pieces, pieces->text);
    for (size_t offset = 0; offset < length; offset += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (length - offset >= sizeof word)
            memcpy(&word, text + offset, sizeof word);
        else
            memcpy(&word, text + offset, length - offset);
        word = GUINT64_FROM_LE(word) ^ (unsigned char)delimiter * EVERY_BYTE;
        for (uint64_t zeros = ~(((word & low_bits) + low_bits) | word | low_bits); zeros;
             zeros &= zeros - 1) {
            char *end = pieces->text + offset + __builtin_ctzll(zeros) / 8;
            *end = '\0';
            add(pieces, end + 1);
        }
    }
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
        add(pieces, field);
        if (!end)
            return true;
    }
}

bool pieces_cut(struct pieces *pieces, const char *text, size_t length, const char *delimiter,
                bool quoting)
{
    if (length >= pieces->text_room)
        pieces->text = g_realloc(pieces->text, pieces->text_room = 2 * length + 1);
    *(char *)mempcpy(pieces->text, text, length) = '\0';
    pieces->count = 0;
    pieces->quoted = false;
    if (delimiter[1] || (quoting && memchr(text, '"', length)))
        return cut_at_text(pieces, delimiter, quoting);
    cut_at_byte(pieces, text, length, *delimiter);
    return true;
}

void pieces_clear(struct pieces *pieces)
{
    g_free(pieces->at);
    g_free(pieces->text);
}
