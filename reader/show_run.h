/* One run in words: seff's lines, then what seff leaves out. */
#pragma once

#include "common/record.h"
#include "common/settings.h"
#include "common/state.h"

void show_run(const struct record *run, const struct settings *settings);

/* The lines for its cluster and user. */
void show_owner(const struct record *run);

/* The lines for what it asked for and held, with `suffix` after each label. */
void show_resources(const struct record *run, const char *suffix);

/* Only slurmdbd gives runs that have not. */
static inline bool has_ended(const struct record *run)
{
    return !run->state || state_is_final(run->state);
}

/* Whether the next of the runs up to `end` has another id. */
static inline bool is_last_run(const struct record *run, const struct record *end)
{
    return run + 1 == end || g_strcmp0(run[0].id, run[1].id) != 0;
}
