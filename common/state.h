/* Slurm's job states. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The state with this name or abbreviation, in any case; NULL if there is none. */
const char *state_named(const char *text, size_t length);

/* Whether a run in this state is over. */
bool state_is_final(const char *name);
