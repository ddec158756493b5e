/* A node's directory for summaries that wait to be sent, and for what a job's steps tell its
 * sampler. Whatever is in it gets signed, so nobody else may write there. Uses libc alone. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define MOST_SPOOLED 10000

#define SUFFIX_SUMMARY ".summary"
#define SUFFIX_READINGS ".fifo"
#define SUFFIX_GPUS ".gpus"
#define SUFFIX_PARTIAL ".partial"

/* Creates it if need be. Returns -1 with errno set. */
int spool_open(const char *path);

/* Readers see all of the file or none. Sets errno on failure. */
bool spool_write(int spool, const char *name, const char *text, size_t length);

/* An errno of those two, in words. */
const char *spool_failure(int code);
