/* recorder.status: the lock that admits one recorder to a store, and what that one reports. */
#pragma once

#include "common/error.h"

#include <stdint.h>

#define HEARTBEAT_SECONDS 5

struct node_report {
    int64_t port;            /* 0 if nodes are not to report */
    int64_t listening_since; /* 0 while it is not listening */
    int64_t refusal_time;    /* 0 if no summary has been refused */
    char deafness[256];      /* why it cannot listen */
    char refusal[256];       /* the last */
    char absence[448];       /* the last run that lacked summaries, and whose */
};

struct mirror_report {
    int64_t time;    /* of the last try that ended; 0 if PostgreSQL is not to be fed */
    char error[320]; /* empty unless that failed */
};

struct heartbeat {
    int64_t pid;
    int64_t time;
    int64_t waiting_jobs;
    int64_t settled_until; /* every run that ended before this is recorded; 0 if not known */
    int64_t error_time;    /* of the last error; 0 if there has been none */
    int64_t migrating;     /* 0, or the run that a migration has reached */
    bool failing;          /* the last error still stands */
    char error[512];
    struct node_report nodes;
    struct mirror_report mirror;
};

/* Returns the locked file. Without an error, -1 means that another recorder has it. */
int heartbeat_lock(const char *directory, GError **error);

/* False once the file has been deleted or replaced, and so locks nothing. */
bool heartbeat_lock_holds(const char *directory, int file);

/* Overwrites in place, so it works on a full disk. */
bool heartbeat_write(int file, const struct heartbeat *heartbeat);

/* Returns whether a recorder holds the lock. The heartbeat is the last one written, or zeros. */
bool heartbeat_read(const char *directory, struct heartbeat *heartbeat);
