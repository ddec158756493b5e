/* A fixed ring of notices between the hook, which Slurm serialises, and the supervisor thread.
 * Neither side takes a lock. */
#pragma once

#include <stdbool.h>

/* Touches the ring's pages, so that the hook takes no page fault. */
void queue_reset(void);

/* Makes no system call. A full ring drops the notice: the recorder's sweep finds the job. */
void queue_push(const char *job);

/* Sends what the socket takes without waiting. False if its reader has gone. */
bool queue_send(int socket);

/* For a new reader: sends a partly sent notice again from its start. */
void queue_rewind(void);

/* The number dropped since the last call. */
unsigned queue_take_dropped(void);
