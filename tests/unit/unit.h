/* What the unit tests share. Each is a program whose main returns run_suite(...). */
#ifndef KCC_UNIT_H
#define KCC_UNIT_H

#include <check.h>
#include <stdlib.h>

/* Runs and frees the suite, and gives the program's exit status. CK_VERBOSITY and CK_RUN_CASE apply. */
static inline int run_suite(Suite *suite)
{
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int run = srunner_ntests_run(runner), failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return run > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif
