/* A file with no header; the input's first line is --columns. */
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data, *newline = memchr(text, '\n', size);
    if (!newline)
        return 0;
    size_t length = (size_t)(newline - text);
    g_autofree char *columns = g_strndup(text, length);
    fuzz_import(columns, newline + 1, size - length - 1);
    return 0;
}
