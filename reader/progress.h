/* A line of progress on standard error, if that is a terminal. */
#pragma once

#include <glib.h>

/* At most a few times a second, and not for work that is over at once. */
void progress_show(const char *format, ...) G_GNUC_PRINTF(1, 2);

void progress_clear(void);
