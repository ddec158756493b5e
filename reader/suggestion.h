/* The nearest of several names to one that was mistyped. */
#pragma once

#include "reader/human.h"

struct suggestion {
    const char *typed;
    const char *best; /* NULL while nothing is near */
    size_t distance;
};

struct suggestion suggestion_begin(const char *typed);
void suggestion_offer(struct suggestion *suggestion, const char *name);

/* "; did you mean PREFIXNAME?", or nothing. */
struct words suggestion_text(const struct suggestion *suggestion, const char *prefix);
