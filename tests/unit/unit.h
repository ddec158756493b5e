/* TEST(name) { ... } declares a test and registers it; a file's tests make one CUnit suite. */
#pragma once

#include <CUnit/CUnit.h>
#include <math.h>

void unit_register(const char *file, const char *name, CU_TestFunc test);

#define TEST(name) \
    static void name(void); \
    __attribute__((constructor)) static void register_##name(void) \
    { \
        unit_register(__FILE__, #name, name); \
    } \
    static void name(void)

#define CHECK_NEAR(actual, expected) CU_ASSERT(fabs((double)(actual) - (expected)) < 1e-6)
