// SPDX-License-Identifier: GPL-2.0
#include <err.h>

#include "compiler/targets.h"

#define LEVELS(...)	(const struct test_level[]){ __VA_ARGS__, {} }
#define SETS(...)	sizeof((u32[]){ __VA_ARGS__ }) / sizeof(u32), { __VA_ARGS__ }

/* The Makefile includes arch/NAME/selftests/targets.h for those that are linked in. */
const struct test_target test_targets[] = { TEST_TARGETS {} };

const u32 nr_test_targets = ARRAY_SIZE(test_targets) - 1;

const struct test_target *test_target_named(const char *name)
{
	const struct test_target *t;

	/* A prefix will do: s390 for s390x. */
	for (t = test_targets; t->target; t++)
		if (!strncmp(t->target->name, name, strlen(name)))
			return t;
	errx(2, "no target named %s is built in", name);
}

struct rejit_options test_options(const struct test_target *t, u32 variant)
{
	return (struct rejit_options){
		.target = t->target,
		.features = t->sets[variant / 2],
		.optimise = variant & 1,
		.unbounded = true,
		.max_memory = 256 << 20,
		.max_stack = 8192,
	};
}
