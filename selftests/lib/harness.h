/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's test harness, except that a program which has passed nothing exits as skipped. */
#ifndef SELFTESTS_HARNESS_H
#define SELFTESTS_HARNESS_H

#include <stdbool.h>

#include "kselftest.h"

static inline __noreturn void exit_as_tested(bool none_failed)
{
	ksft_print_cnts();
	exit(!none_failed ? KSFT_FAIL : ksft_cnt.ksft_pass ? KSFT_PASS : KSFT_SKIP);
}

#undef ksft_exit
#define ksft_exit	exit_as_tested

#include "kselftest_harness.h"

/* Only a test that hangs should reach the limit, even in a guest on a busy host. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT	900

#endif /* SELFTESTS_HARNESS_H */
