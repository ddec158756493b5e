/* What a run's nodes measured: a row for each node and GPU, and its use over time. */
#pragma once

#include "common/record.h"

/* Prints nothing for a run with no figures from nodes. A GPU below `idle_gpu_below` is idle. */
void show_nodes(const struct record *run, double idle_gpu_below);
