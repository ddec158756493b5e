/* A resize ends one row and submits the next in the same second. sacct may list them far apart,
 * so the few such moments in a file are remembered. */
#pragma once

#include "common/record.h"

GHashTable *resizes_create(void);

/* Does nothing unless the run ended as RESIZING. */
void resizes_note(GHashTable *resizes, const struct record *job);

/* Whether the run is a later part of a resized job. */
bool resizes_precede(GHashTable *resizes, const struct record *job);
