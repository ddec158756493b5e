/* Goes through a span of slurmdbd's history, in windows of a few thousand runs. */
#pragma once

#include "common/slurmdbd/client.h"

struct walk {
    int64_t from, to; /* what is left of the span */
    int64_t window, widest;
};

struct walk walk_begin(int64_t from, int64_t to);

/* Lists the next window as slurmdbd_list_ended does, and moves past it. */
bool walk_step(struct walk *walk, struct slurmdbd *slurmdbd, run_visitor_f visit, void *context,
               GError **error);
