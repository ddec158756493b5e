/* A line cut at its delimiters. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Starts zeroed. */
struct pieces {
    char **at;
    size_t count;
    bool quoted; /* so every delimiter was a real one */
    bool plain;  /* known to have no white space and no NUL */
    char *text;
    size_t room;
};

/* Cuts a copy of the text. False if a quoted field goes on in the next line. */
bool pieces_cut(struct pieces *pieces, const char *text, size_t length, const char *delimiter,
                bool quoting);

void pieces_clear(struct pieces *pieces);
