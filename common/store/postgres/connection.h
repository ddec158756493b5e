/* A store in PostgreSQL: the schema `jobeff` of a database. */
#pragma once

#include "common/store/database.h"

/* Checks its format, but makes no tables. `password_file` is NULL for libpq's usual one. */
bool postgres_connect(struct store *store, const char *url, const char *password_file,
                      enum store_access access, GError **error);
