/* Copies SQLite's log into its database on a thread, so that an import need not wait for the disk.
 */
#pragma once

#include <glib.h>
#include <sqlite3.h>

/* Free the pool, waiting for it, before the database is closed. */
GThreadPool *checkpointer_start(sqlite3 *database);
