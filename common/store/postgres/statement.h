/* An engine's calls on statements: see struct engine. */
#pragma once

#include "common/store/database.h"

struct statement *postgres_prepare(struct store *store, const char *sql, bool kept, GError **error);
void postgres_bind(struct statement *statement, int position, enum storage storage,
                   const void *value);
void postgres_bind_bytes(struct statement *statement, int position, const void *bytes,
                         size_t length);
bool postgres_next(struct statement *common, GError **error);
void postgres_read(struct statement *statement, int column, enum storage storage, void *value);
const uint8_t *postgres_read_bytes(struct statement *statement, int column, size_t *length);
void postgres_reset(struct statement *common);
void postgres_finalize(struct statement *common);
