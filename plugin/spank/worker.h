/* A thread in slurmstepd that can be told to stop, and is never waited for long. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

struct worker {
    pthread_t thread;
    int stop; /* has input once it is to stop */
};

/* Sets errno on failure. */
bool worker_start(struct worker *worker, void *(*run)(void *), void *context);

/* False if it is stuck: it is then left to itself, and its memory must stay. */
bool worker_finish(struct worker *worker, int milliseconds);
