#include "plugin/recorder/say.h"

#include "plugin/jobcomp/notice.h"

#include <stdio.h>
#include <unistd.h>

#define FIRST_RETRY (100 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_RETRY (5 * G_TIME_SPAN_SECOND)

static void say(const char *priority, const char *format, va_list arguments) G_GNUC_PRINTF(2, 0);

static void say(const char *priority, const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    fprintf(stderr, "%s%s\n", isatty(STDERR_FILENO) ? "jobeff-recorder: " : priority, message);
}

void say_info(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(MESSAGE_INFO, format, arguments);
    va_end(arguments);
}

void say_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(MESSAGE_ERROR, format, arguments);
    va_end(arguments);
}

void trouble_report(struct trouble *trouble, const GError *error)
{
    if (g_strcmp0(trouble->cause, error->message) != 0) {
        say_error("%s; %s", error->message, trouble->consequence);
        g_free(trouble->cause);
        trouble->cause = g_strdup(error->message);
    }
    trouble->time = time(NULL);
    trouble->retry_after = CLAMP(2 * trouble->retry_after, FIRST_RETRY, LONGEST_RETRY);
    trouble->retry_at = g_get_monotonic_time() + trouble->retry_after;
}

void trouble_end(struct trouble *trouble)
{
    if (trouble->cause)
        say_info("%s", trouble->ending);
    g_clear_pointer(&trouble->cause, g_free);
    trouble->retry_after = trouble->retry_at = 0;
}

void trouble_describe(const struct trouble *troubles, size_t count, struct heartbeat *heartbeat)
{
    heartbeat->failing = false;
    for (size_t i = 0; i < count && !heartbeat->failing; i++) {
        if (!troubles[i].cause)
            continue;
        heartbeat->failing = true;
        heartbeat->error_time = troubles[i].time;
        g_strlcpy(heartbeat->error, troubles[i].cause, sizeof heartbeat->error);
    }
}
