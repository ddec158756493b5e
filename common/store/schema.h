/* The database's tables and format version. */
#pragma once

#include "common/store/database.h"

/* Writes nothing. Sets *empty for a database with no tables yet. */
bool schema_check(struct store *store, bool *empty, GError **error);

bool schema_create(struct store *store, GError **error);
