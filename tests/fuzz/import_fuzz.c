/* A file of any format that jobeff imports. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_import(NULL, (const char *)data, size);
    return 0;
}
