#include "reader/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define INTERVAL (250 * G_TIME_SPAN_MILLISECOND)
#define ERASE_LINE "\r\033[K"

static gint64 next_update;
static bool showing;

void progress_show(const char *format, ...)
{
    gint64 now = g_get_monotonic_time();
    if (now < next_update)
        return;
    bool first = next_update == 0;
    next_update = now + INTERVAL;
    if (first || !isatty(STDERR_FILENO))
        return;
    va_list arguments;
    va_start(arguments, format);
    fputs(ERASE_LINE, stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    showing = true;
}

void progress_clear(void)
{
    if (showing)
        fputs(ERASE_LINE, stderr);
    showing = false;
}
