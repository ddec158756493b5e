/* What the libFuzzer targets share. */
#pragma once

#include "common/error.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Imports the bytes as a file. `columns` is NULL for one with a header. */
void fuzz_import(const char *columns, const char *bytes, size_t size);
