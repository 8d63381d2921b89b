/* SPDX-License-Identifier: GPL-2.0 */
/* A case in the running kernel. Errors are negative errnos. */
#ifndef SELFTESTS_LOADED_H
#define SELFTESTS_LOADED_H

#include "cases/suite.h"
#include "lib/prog.h"

/* Load a program with maps of its own, or a classic filter. Close @instance even if this fails. */
int case_load(struct instance *instance, const struct test_case *c);

/* Turns an input into the output. The caller must stay on one CPU. */
int case_run(const struct instance *instance, const struct test_case *c, struct state *state);

/* reference.c: the oracle for a kernel that has no interpreter */

/* Call this first for each case. */
void reference_load(const struct test_case *c);
/* Like case_run(). Returns -EINVAL if the result is not defined. */
int reference_run(const struct test_case *c, struct state *state);

#endif /* SELFTESTS_LOADED_H */
