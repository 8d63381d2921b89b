// SPDX-License-Identifier: GPL-2.0
/*
 * If-conversion: a branch round a little arithmetic becomes selects, as far as the target
 * says that this pays. diamond.c says why that is safe.
 */
#include "translate/opt/opt.h"

static bool is_truth_value(const struct ir_node *n)
{
	return n->op == IR_SELECT && n->uses == 1 && n->bits == 1 && ir_is_const(n->arg[2]) &&
	       ir_is_const(n->arg[3]);
}

/*
 * Clang may work out "a || b" as two truth values and one test of both. Two tests
 * are cheaper, and the simplifier then makes them test what the selects did.
 */
static void split_test(struct ir_function *f, struct ir_block *b)
{
	struct ir_node *branch = b->last, *both = branch->arg[0], *zero = branch->arg[1];
	unsigned int settled = (both->op == IR_OR) == (branch->cond == REJIT_EQ);

	if (!rejit_is_equality(branch->cond) || !ir_is(zero, 0) || both->uses != 1 ||
	    (both->op != IR_OR && both->op != IR_AND) ||
	    !is_truth_value(ir_resolve(both->arg[0])) || !is_truth_value(ir_resolve(both->arg[1])))
		return;
	ir_test_first(f, branch, both->arg[0], zero, settled);
	ir_set_arg(branch, 0, both->arg[1]);
}

/* The first select takes the place of the branch, and so is free. */
void rejit_pass_if_convert(struct ir_function *f)
{
	const struct rejit_abilities *can = &f->c->target->can;
	struct ir_block *b;

	ir_simplify_cfg(f, rejit_has(f->c, can->select) ? can->speculate + 1 : 0);
	ir_for_each_block(b, f)
		if (b->nr_succs == 2 && rejit_work(f->c, 1))
			split_test(f, b);
}
