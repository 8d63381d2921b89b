// SPDX-License-Identifier: GPL-2.0
/*
 * The key of a table has 32 bits. Where many rules compare a 64-bit value with constants,
 * each gets a test for either half, in the order in which those would lie in memory. The
 * first test then either recurs, as for the prefix of a network, or tells the rules apart.
 */
#include "translate/opt/versions/congruence.h"

#define MAX_LAYERS	4

/* Whether @root & @mask equals @value. */
struct wide_test {
	struct ir_node *root;
	u64 mask;
	u64 value;
};

/* Describe the same test in terms of the root's own argument, if that can be done. */
static bool peel(struct wide_test *test)
{
	const struct ir_node *n = test->root;

	test->mask &= n->bits;
	if (test->value & ~test->mask)
		return false;
	if (ir_is_imm(n, IR_AND)) {
		test->mask &= n->arg[1]->imm;
	} else if (ir_is_imm(n, IR_LSHR) && test->mask <= ir_ones(n->type) >> n->arg[1]->imm) {
		test->mask <<= n->arg[1]->imm;
		test->value <<= n->arg[1]->imm;
	} else if (n->op != IR_TRUNC) {
		return false;
	}
	test->root = n->arg[0];
	return true;
}

/* A test that recurs had best stay whole. */
static bool read_test(const struct ir_classes *classes, const struct ir_node *n,
		      struct wide_test *test)
{
	unsigned int layers = 0;

	if (n->op != IR_BRANCH || !rejit_is_equality(n->cond) || !ir_is_const(n->arg[1]) ||
	    ir_class_of(classes, n)->size >= IR_MIN_REPEATS)
		return false;
	*test = (struct wide_test){ n->arg[0], ir_ones(n->arg[0]->type), n->arg[1]->imm };
	while (layers++ < MAX_LAYERS && peel(test))
		;
	return lower_32_bits(test->mask) && upper_32_bits(test->mask) &&
	       !(test->value & ~test->mask);
}

static struct ir_node *half_of(struct ir_function *f, const struct wide_test *test,
			       unsigned int shift)
{
	struct ir_node *half = ir_binary_imm(f, IR_LSHR, test->root, shift);

	return ir_binary_imm(f, IR_AND, ir_convert(f, IR_I32, half), (u32)(test->mask >> shift));
}

static void split(struct ir_function *f, struct ir_node *branch, const struct wide_test *test)
{
	unsigned int first = f->c->target->big_endian ? 32 : 0, second = 32 - first;

	ir_seek(f, branch);
	ir_test_first(f, branch, half_of(f, test, first), ir_const(f, IR_I32, test->value >> first),
		      branch->cond == REJIT_EQ);
	ir_seek(f, branch);
	ir_rewrite_imm(f, branch, half_of(f, test, second), test->value >> second);
}

/* Returns whether any was split. */
bool ir_split_wide_tests(struct ir_function *f, const struct ir_classes *classes)
{
	struct wide_test test;
	u32 i;

	for (i = 0; i < f->nr_blocks && rejit_work(f->c, 1); i++)
		if (read_test(classes, f->blocks[i]->last, &test))
			ir_class_of(classes, test.root)->wide_tests++;
	for (i = 0; i < f->nr_blocks && rejit_work(f->c, 1); i++)
		if (read_test(classes, f->blocks[i]->last, &test) &&
		    ir_class_of(classes, test.root)->wide_tests >= IR_MIN_REPEATS)
			split(f, f->blocks[i]->last, &test);
	return f->reshaped;
}
