/* Whether nodes are reporting and, if they are not, why. */
#pragma once

#include "reader/health.h"

/* Counts the latest runs with and without their nodes' figures. */
bool node_health_count(struct health *health, struct store *store, GError **error);

void node_health_examine(struct health *health, const struct settings *settings);
