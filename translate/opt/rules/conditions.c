// SPDX-License-Identifier: GPL-2.0
/* Rules for the comparison in a branch or a select; see rules.h. */
#include "translate/opt/rules/rules.h"

static bool adds_percpu_offset(const struct ir_node *sum)
{
	return sum->arg[0]->op == IR_PERCPU_OFFSET || sum->arg[1]->op == IR_PERCPU_OFFSET;
}

/* Facts have no lower bound, but the address of an array's element shows its own. */
static bool is_nonzero(const struct ir_node *n)
{
	if (n->op == IR_ZEXT)
		n = ir_resolve(n->arg[0]);
	if (n->op == IR_FRAME || (n->op == IR_ADD && adds_percpu_offset(n)))
		return true;
	if ((n->op != IR_ADD && n->op != IR_OR) || !ir_is_const(n->arg[1]) || !n->arg[1]->imm)
		return false;
	return n->op == IR_OR || n->arg[0]->max <= ir_ones(n->type) - n->arg[1]->imm;
}

/* Whether @a @cond @b, if their facts or their shape tell. */
enum ir_truth ir_fold_condition(enum rejit_cond cond, const struct ir_node *a,
				const struct ir_node *b)
{
	if (rejit_is_equality(cond) && ir_is(b, 0) && is_nonzero(a))
		return cond == REJIT_NE ? IR_TRUE : IR_FALSE;
	return ir_compare_bounds(cond, a, b);
}

static bool is_sign_extended(const struct ir_node *n)
{
	if (ir_is_const(n))
		return ir_signed(n) == (s32)n->imm;
	return n->op == IR_SEXT || n->bits <= S32_MAX;
}

static struct ir_node *narrow_comparison(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];

	if (ir_fits_u32(a) && ir_fits_u32(b))
		n->cond = rejit_with_sign(n->cond, false);
	else if (!is_sign_extended(a) || !is_sign_extended(b))
		return NULL;
	a = ir_convert(f, IR_I32, a);
	return ir_rewrite(n, a, ir_convert(f, IR_I32, b));
}

/*
 * Whether @n tests that x - low, cut to a narrow type that holds x, is small. An x
 * below low then gives a large difference with or without the cut.
 */
static bool is_masked_range(const struct ir_node *n)
{
	const struct ir_node *cut = n->arg[0], *sum;
	u64 mask, low;

	if (rejit_is_signed(n->cond) || !ir_is_sole_imm(cut, IR_AND) ||
	    !ir_is_imm(cut->arg[0], IR_ADD))
		return false;
	sum = cut->arg[0];
	mask = cut->arg[1]->imm;
	low = -sum->arg[1]->imm & ir_ones(sum->type);
	return !(mask & (mask + 1)) && sum->arg[0]->max <= mask && low <= mask &&
	       n->arg[1]->imm <= mask - low;
}

/* Zero is the cheapest thing to compare with. */
static struct ir_node *order_with_constant(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];
	enum rejit_cond cond = n->cond;

	if (rejit_is_signed(cond) && !((a->bits | b->imm) & ir_sign_bit(a->type))) {
		n->cond = rejit_with_sign(cond, false);
		return n;
	}
	if (is_masked_range(n))
		return ir_rewrite(n, a->arg[0], b);
	if ((cond == REJIT_LEU || cond == REJIT_GTU) && ir_is(b, 0))
		n->cond = cond == REJIT_LEU ? REJIT_EQ : REJIT_NE;
	else if ((cond == REJIT_LTU || cond == REJIT_GEU) && ir_is(b, 1))
		n->cond = cond == REJIT_LTU ? REJIT_EQ : REJIT_NE;
	else if ((cond == REJIT_LE || cond == REJIT_GT) && ir_is(b, U64_MAX))
		n->cond = cond == REJIT_LE ? REJIT_LT : REJIT_GE;
	else
		return NULL;
	return ir_rewrite_imm(f, n, a, 0);
}

/* @n asks which of two constants a select gave: ask what the select asked. */
static struct ir_node *equal_select(struct ir_node *n, struct ir_node *select)
{
	bool then = select->arg[2] == n->arg[1], otherwise = select->arg[3] == n->arg[1];

	if (!ir_is_const(select->arg[2]) || !ir_is_const(select->arg[3]) || then == otherwise)
		return NULL;
	n->cond = then == (n->cond == REJIT_EQ) ? select->cond : rejit_invert(select->cond);
	return ir_rewrite(n, select->arg[0], select->arg[1]);
}

static bool is_swap(const struct ir_node *n)
{
	return n->op == IR_BSWAP || n->op == IR_SWAP16;
}

/* Swap a constant now, to spare swapping a value when the program runs. */
static u64 swapped(const struct ir_node *swap, u64 constant)
{
	return ir_evaluate(swap->op, swap->type, constant, 0);
}

static struct ir_node *equal_masked(struct ir_function *f, struct ir_node *n, u64 value)
{
	struct ir_node *a = n->arg[0], *x = a->arg[0];
	u64 mask = a->arg[1]->imm;
	bool one_bit = !(mask & (mask - 1));

	if (a->uses != 1)
		return NULL;
	if (one_bit && !value && ir_is_imm(x, IR_LSHR))
		return ir_rewrite_imm(f, n, ir_binary_imm(f, IR_AND, x->arg[0],
							  mask << x->arg[1]->imm), 0);
	if (is_swap(x) && (x->uses == 1 || !value))
		return ir_rewrite_imm(f, n, ir_binary_imm(f, IR_AND, x->arg[0], swapped(x, mask)),
				      swapped(x, value));
	/* A network prefix is a shorter constant once it is shifted down. */
	if (value > U16_MAX && !(value & ~mask) && (mask | (mask - 1)) == ir_ones(a->type))
		return ir_rewrite_imm(f, n, ir_binary_imm(f, IR_LSHR, x, __ffs64(mask)),
				      value >> __ffs64(mask));
	return NULL;
}

static struct ir_node *equal_constant(struct ir_function *f, struct ir_node *n, u64 value)
{
	struct ir_node *a = n->arg[0];

	if (a->op == IR_SELECT && equal_select(n, a))
		return n;
	if (value && value == a->bits && !(value & (value - 1))) {
		n->cond = rejit_invert(n->cond);
		return ir_rewrite_imm(f, n, a, 0);
	}
	if (ir_is_imm(a, IR_AND))
		return equal_masked(f, n, value);
	if (is_swap(a))
		return ir_rewrite_imm(f, n, a->arg[0], swapped(a, value));
	if (ir_is_sole_imm(a, IR_XOR))
		return ir_rewrite_imm(f, n, a->arg[0], value ^ a->arg[1]->imm);
	if (ir_is_sole_imm(a, IR_ADD))
		return ir_rewrite_imm(f, n, a->arg[0], value - a->arg[1]->imm);
	if (!value && (ir_is_sole(a, IR_XOR) || ir_is_sole(a, IR_SUB)))
		return ir_rewrite(n, a->arg[0], a->arg[1]);
	return NULL;
}

struct ir_node *ir_rule_compare(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];

	if (ir_is_const(a) && !ir_is_const(b)) {
		n->cond = rejit_mirror(n->cond);
		return ir_rewrite(n, b, a);
	}
	if (a->type == IR_I64 && narrow_comparison(f, n))
		return n;
	if (!rejit_is_equality(n->cond))
		return ir_is_const(b) ? order_with_constant(f, n) : NULL;
	if (ir_is_const(b))
		return equal_constant(f, n, b->imm);
	if (is_swap(a) && a->op == b->op)
		return ir_rewrite(n, a->arg[0], b->arg[0]);
	return NULL;
}

struct ir_node *ir_rule_select(struct ir_function *f, struct ir_node *n)
{
	enum ir_truth truth = ir_fold_condition(n->cond, n->arg[0], n->arg[1]);

	if (truth == IR_TRUE || n->arg[2] == n->arg[3])
		return n->arg[2];
	if (truth == IR_FALSE)
		return n->arg[3];
	return ir_rule_compare(f, n);
}
