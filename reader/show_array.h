/* An array as a summary. */
#pragma once

#include "common/record.h"

/* The runs are in order of task, then submit time. A task is judged by its last run. */
void show_array(const struct record *runs, size_t count);
