/* SPDX-License-Identifier: GPL-2.0 */
/* The back ends, and the sets of features that each is tested with. */
#ifndef SELFTESTS_TARGETS_H
#define SELFTESTS_TARGETS_H

#include "translate/target/target.h"
#include "translate/translate.h"

/* What makes the assembler accept a row that needs these features, and nothing newer. */
struct test_level {
	u32 features;
	const char *directive;
};

/**
 * struct test_target - a back end, and what the tests know of it
 * @target: the back end
 * @sets_flags: a regular expression for the instructions that, by the architecture's
 *	manual, may change the flags. Calls are among them.
 * @levels: from the newest down to one that needs no feature
 * @nr_sets: of @sets
 * @sets: of features; the first is the least that a CPU can have, and the last the most
 */
struct test_target {
	const struct rejit_target *target;
	const char *sets_flags;
	const struct test_level *levels;
	u32 nr_sets;
	u32 sets[6];
};

/* Those that are linked in, and then one with a NULL target. */
extern const struct test_target test_targets[];
extern const u32 nr_test_targets;

/* Exits if there is none. */
const struct test_target *test_target_named(const char *name);

/* Options with generous limits, to which the caller adds an arena. Odd variants are optimised. */
struct rejit_options test_options(const struct test_target *t, u32 variant);

#endif /* SELFTESTS_TARGETS_H */
