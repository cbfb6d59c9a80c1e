/* Each test program defines add_tests(); tests/main.c runs them. */
#ifndef WS_TESTS_SUITE_H
#define WS_TESTS_SUITE_H

#include <check.h>

void add_tests(TCase *tests);

/* The path of a file of the source tree, such as "tests/fixtures/x.cubin". Valid until the next
 * call. */
const char *source_path(const char *relative);

#define ADD_ROWS(tests, test, rows)                                                                \
    tcase_add_loop_test(tests, test, 0, sizeof(rows) / sizeof *(rows))

#endif
