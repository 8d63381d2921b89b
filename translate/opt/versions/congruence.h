/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the pass "versions" share. */
#ifndef REJIT_CONGRUENCE_H
#define REJIT_CONGRUENCE_H

#include "translate/opt/versions/versions.h"

/* A load or a test that occurs so often is taken to be part of a list of rules. */
#define IR_MIN_REPEATS	8

/**
 * struct ir_class - congruent nodes: on a path that takes no back edge, they have one value
 * @leader: the first of them
 * @next: in its hash chain
 * @size: their number
 * @epoch: for loads, the state of memory that they read
 * @field: for a field, a bit of its own
 * @is_tested: some branch depends on them
 * @is_reread: some branch compares two of them, and so expects that they may differ
 * @wide_tests: how many branches compare both their halves with a constant
 * @variable: one more than the variable that holds their value, or 0
 * @guard: for a test that recurs, a bit of its own
 * @guards: for a value, the guards that test it; for a test, those of its first operand
 */
struct ir_class {
	struct ir_node *leader;
	struct ir_class *next;
	u32 size;
	u32 epoch;
	u64 field;
	bool is_tested;
	bool is_reread;
	u32 wide_tests;
	u32 variable;
	u32 guard;
	u32 guards;
};

/* A node's mark is the index of its class. The first is empty, and stands for any new node's. */
struct ir_classes {
	struct ir_class *all;
	u32 count;
};

#define ir_for_each_class(class, classes) \
	for (class = (classes)->all + 1; class < (classes)->all + (classes)->count; class++)

static inline struct ir_class *ir_class_of(const struct ir_classes *classes,
					   const struct ir_node *n)
{
	return &classes->all[n->block ? n->mark : 0];
}

/* A test and its inverse are congruent. */
static inline bool ir_is_inverse(const struct ir_node *branch)
{
	return rejit_holds_if(branch->cond, REJIT_GREATER);
}

/* congruence.c */
bool ir_find_repeats(struct ir_function *f, struct ir_classes *classes);
void ir_find_classes(struct ir_function *f, struct ir_classes *classes);

/* wide_tests.c */
bool ir_split_wide_tests(struct ir_function *f, const struct ir_classes *classes);

#endif /* REJIT_CONGRUENCE_H */
