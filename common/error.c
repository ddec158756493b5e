#include "common/error.h"

#include <errno.h>

static void set_error(GError **error, enum error_code code, const char *cause, const char *format,
                      va_list arguments) G_GNUC_PRINTF(4, 0);

static void set_error(GError **error, enum error_code code, const char *cause, const char *format,
                      va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_set_error(error, g_quark_from_static_string("jobeff"), (int)code, "%s%s%s", message,
                cause ? ": " : "", cause ? cause : "");
}

bool fail_as(GError **error, enum error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(error, code, NULL, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_errno(GError **error, const char *format, ...)
{
    const char *cause = g_strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    set_error(error, ERROR_FAILED, cause, format, arguments);
    va_end(arguments);
    return false;
}
