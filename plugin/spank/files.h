/* The kernel's small files of figures. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Reads as much as fits, and ends it with a NUL. `directory` is as for openat. */
bool file_read(int directory, const char *name, char *text, size_t size);

/* NAN if the file is missing, or does not start with a number. */
double file_number(int directory, const char *name);

/* The number after `key` at the start of a line; NAN without one. */
double keyed_number(const char *text, const char *key);
