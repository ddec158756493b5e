/* Messages to the slurmctld log. For the supervisor thread only. */
#pragma once

#include <stdbool.h>

/* Logs an error, unless the same one was logged in the last ten minutes. */
void relay_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

enum relay_result { RELAY_QUIET, RELAY_HEARD, RELAY_CLOSED };

/* Logs the whole lines that the recorder has written, without waiting for more. */
enum relay_result relay_read(int socket);

/* Logs an unfinished last line. */
void relay_flush(void);
