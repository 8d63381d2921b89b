/* SPDX-License-Identifier: GPL-2.0 */
/* What any test needs: numbers at random, and a way to say what it found. */
#ifndef SELFTESTS_BASE_H
#define SELFTESTS_BASE_H

#include "translate/shim.h"

/* random.c */
u64 random_next(u64 *state);
u32 random_below(u64 *state, u32 limit);
u64 random_operand(u64 *state);

/* Provided by each program that runs cases: one line of diagnostics. */
__printf(1, 2) void test_log(const char *format, ...);

/* command.c, in user space only: KTAP */
void plan(u32 count);
void report(bool passed, const char *label, const char *name);
void skip(const char *label, const char *name, const char *reason);
__attribute__((__noreturn__)) void finish_tests(void);

#endif /* SELFTESTS_BASE_H */
