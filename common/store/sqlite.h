/* A store in SQLite. */
#pragma once

#include "common/store/database.h"

/* Opens jobs.db in store->directory; without one, a temporary database. Checks its format, but
 * makes no tables. */
bool sqlite_connect(struct store *store, enum store_access access, GError **error);

bool sqlite_prepare_for_bulk(struct store *store, GError **error);
