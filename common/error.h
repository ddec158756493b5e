/* Failures travel as a GError with a sentence for a person; the caller chooses where it goes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum error_code {
    ERROR_FAILED,
    ERROR_USAGE,
    ERROR_NOT_FOUND,
    ERROR_TOO_MUCH,       /* a smaller request may work */
    ERROR_NO_STORE,       /* missing or unreadable */
    ERROR_STORE_UNUSABLE, /* damaged, foreign or too new: must not be written */
};

/* Both set *error and return false. fail_errno appends the text of errno. */
bool fail_as(GError **error, enum error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#define fail(error, ...) fail_as(error, ERROR_FAILED, __VA_ARGS__)
