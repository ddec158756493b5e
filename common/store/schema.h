/* The database's tables, and the versions of its format. */
#pragma once

#include "common/store/database.h"

/* Sets store->format. Fails for a foreign or newer database. */
bool schema_check(struct store *store, GError **error);

/* The same, of a database that has had its tables. */
bool schema_check_format(struct store *store, GError **error);

/* Creates the tables, or brings them to this release's format. */
bool schema_update(struct store *store, GError **error);
