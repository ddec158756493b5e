#include "plugin/jobcomp/relay.h"

#include "plugin/jobcomp/notice.h"

#include <errno.h>
#include <slurm/spank.h> /* the public header that declares Slurm's logger */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

#define LINE_SIZE 1024
#define REMEMBERED_ERRORS 16
#define REPEAT_AFTER_SECONDS 600

static struct {
    char text[LINE_SIZE];
    time_t time;
} recent[REMEMBERED_ERRORS];
static unsigned next_recent;

static char line[LINE_SIZE];
static size_t line_length;

/* An outage repeats the same few lines, libslurm's among them, at every retry. */
static bool is_news(const char *text)
{
    time_t now = time(NULL);
    for (int i = 0; i < REMEMBERED_ERRORS; i++)
        if (now - recent[i].time < REPEAT_AFTER_SECONDS && strcmp(recent[i].text, text) == 0)
            return false;
    unsigned slot = next_recent++ % REMEMBERED_ERRORS;
    snprintf(recent[slot].text, sizeof recent[slot].text, "%s", text);
    recent[slot].time = now;
    return true;
}

void relay_error(const char *format, ...)
{
    char text[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (is_news(text))
        slurm_error("jobcomp/jobeff: %s", text);
}

void relay_flush(void)
{
    const size_t mark = strlen(MESSAGE_INFO);
    line[line_length] = '\0';
    if (strncmp(line, MESSAGE_INFO, mark) == 0)
        slurm_info("jobcomp/jobeff: %s", line + mark);
    else if (line_length > 0)
        relay_error("%s", line + (strncmp(line, MESSAGE_ERROR, mark) == 0 ? mark : 0));
    line_length = 0;
}

enum relay_result relay_read(int socket)
{
    char bytes[16384];
    ssize_t count = recv(socket, bytes, sizeof bytes, MSG_DONTWAIT);
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return RELAY_QUIET;
    for (ssize_t i = 0; i < count; i++) {
        if (bytes[i] == '\n' || line_length == sizeof line - 1)
            relay_flush();
        if (bytes[i] != '\n')
            line[line_length++] = bytes[i];
    }
    return count > 0 ? RELAY_HEARD : RELAY_CLOSED;
}
