/* SPDX-License-Identifier: GPL-2.0 */
/* A case in the running kernel. Errors are negative errnos. */
#ifndef SELFTESTS_LOADED_H
#define SELFTESTS_LOADED_H

#include "cases/suite.h"
#include "lib/prog.h"

/* Those that a case does not use are -1. */
struct maps {
	int fds[MAP_PROGRAMS];
};

int maps_create(struct maps *maps, const struct test_case *c, const struct state *input);
void maps_close(const struct maps *maps);

/* Returns a program, or a socket with the case's classic filter. */
int case_load(const struct test_case *c, const struct maps *maps);

/* Turns an input into the output. The caller must stay on one CPU. */
int case_run(const struct test_case *c, int fd, const struct maps *maps, struct state *state);

#endif /* SELFTESTS_LOADED_H */
