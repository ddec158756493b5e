/* History from slurmdbd into a store. */
#pragma once

#include "reader/file_import.h"
#include "reader/window.h"

/* Fetches only what the store lacks, so after an interrupt it carries on where it was.
 * `cluster` may be NULL for the local one. */
bool backfill(struct store *store, const char *cluster, struct window window,
              struct import_totals *totals, GError **error);
