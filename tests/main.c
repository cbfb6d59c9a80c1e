#include "suite.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

const char *source_path(const char *relative)
{
    static char path[PATH_MAX];
    const char *root = getenv("WARPSIM_SRCDIR");

    snprintf(path, sizeof path, "%s/%s", root ? root : ".", relative);
    return path;
}

int main(int argc, char **argv)
{
    Suite *suite = suite_create(argc > 0 ? argv[0] : "warpsim");
    TCase *tests = tcase_create("all");

    tcase_set_timeout(tests, 600); /* against hangs only: no test measures time */
    add_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
