#include "reader/suggestion.h"

#include <string.h>

#define LONGEST_NAME 40

struct suggestion suggestion_begin(const char *typed)
{
    return (struct suggestion){typed, NULL, strlen(typed) / 3 + 2};
}

static size_t edit_distance(const char *typed, const char *name)
{
    size_t length = strnlen(name, LONGEST_NAME), row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*typed) != g_ascii_tolower(name[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
    size_t distance = edit_distance(suggestion->typed, name);
    if (strlen(suggestion->typed) >= 3 && strcasestr(name, suggestion->typed))
        distance = MIN(distance, 2);
    if (distance < suggestion->distance)
        *suggestion = (struct suggestion){suggestion->typed, name, distance};
}

struct words suggestion_text(const struct suggestion *suggestion, const char *prefix)
{
    return suggestion->best ? words("; did you mean %s%s?", prefix, suggestion->best)
                            : (struct words){""};
}
