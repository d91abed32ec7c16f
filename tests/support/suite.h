#pragma once

#include <check.h>
#include <stdlib.h>

/* The main() of a test program: TL_TEST_MAIN("arena", test_one, test_another) */
#define TL_TEST_MAIN(name, ...)                           \
    int main(void)                                        \
    {                                                     \
        const TTest *const tests[] = {__VA_ARGS__, NULL}; \
        return tl_test_run(name, tests);                  \
    }

int tl_test_run(const char *name, const TTest *const *tests);
