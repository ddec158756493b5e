/* What accounting lacks about a job's nodes, from slurmctld, cached. */
#pragma once

#include "common/record.h"

struct nodes;

struct nodes *nodes_create(void);
void nodes_destroy(struct nodes *nodes);

/* Sets threads_per_core and exclusive, unless slurmctld is down or no longer knows a node. */
void nodes_describe(struct nodes *nodes, struct record *job);
