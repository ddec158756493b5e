/* How the feeding of PostgreSQL is going, from either end. */
#pragma once

#include "reader/health.h"

/* Of a local store, whose heartbeat has been read. */
bool feed_health_of_source(struct health *health, struct store *store, GError **error);

/* Of a store in PostgreSQL. */
bool feed_health_of_target(struct health *health, struct store *store, GError **error);
