// SPDX-License-Identifier: GPL-2.0
/*
 * On a 32-bit target, compute each i64 as two i32 halves, so that a half that
 * nothing reads is ordinary dead code. What stays whole is listed in select.h:
 * the operations whose halves are joined by a carry or by one instruction.
 *
 * Divisions must be gone. Blocks are taken in order, so by the time that a node
 * is reached its arguments are pairs, and asking for their halves makes no node.
 */
#include "translate/legalise/legalise.h"

struct halves {
	struct ir_node *low;
	struct ir_node *high;
};

static struct halves halves_of(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *low = ir_unary(f, IR_TRUNC, n);

	return (struct halves){ low, ir_fits_u32(n) ? ir_const(f, IR_I32, 0) :
						      ir_unary(f, IR_HIGH, n) };
}

static struct ir_node *pair(struct ir_function *f, struct ir_node *low, struct ir_node *high)
{
	return ir_binary(f, IR_PAIR, low, high);
}

static struct ir_node *split_by_halves(struct ir_function *f, struct ir_node *n)
{
	struct halves a = halves_of(f, n->arg[0]), b = halves_of(f, n->arg[1]);
	struct ir_node *low = ir_binary(f, n->op, a.low, b.low);

	return pair(f, low, ir_binary(f, n->op, a.high, b.high));
}

static struct ir_node *split_sum(struct ir_function *f, struct ir_node *n)
{
	u64 a = min(n->arg[0]->max, n->arg[0]->bits & U32_MAX);
	u64 b = min(n->arg[1]->max, n->arg[1]->bits & U32_MAX);
	bool carries = n->op == IR_ADD ? a + b > U32_MAX : b;

	return carries && !ir_fits_u32(n) ? n : split_by_halves(f, n);
}

static struct ir_node *long_product(struct ir_function *f, struct ir_node *a, struct ir_node *b)
{
	a = ir_unary(f, IR_ZEXT, a);
	return ir_binary(f, IR_MUL, a, ir_unary(f, IR_ZEXT, b));
}

static struct ir_node *split_product(struct ir_function *f, struct ir_node *n)
{
	struct halves a = halves_of(f, n->arg[0]), b = halves_of(f, n->arg[1]), product;

	if (ir_fits_u32(n))
		return ir_unary(f, IR_ZEXT, ir_binary(f, IR_MUL, a.low, b.low));
	product = halves_of(f, long_product(f, a.low, b.low));
	product.high = ir_binary(f, IR_ADD, product.high, ir_binary(f, IR_MUL, a.low, b.high));
	product.high = ir_binary(f, IR_ADD, product.high, ir_binary(f, IR_MUL, a.high, b.low));
	return pair(f, product.low, product.high);
}

static struct ir_node *add_half(struct ir_function *f, struct ir_node *sum, enum ir_op which,
				struct ir_node *n)
{
	return ir_binary(f, IR_ADD, sum, ir_unary(f, IR_ZEXT, ir_unary(f, which, n)));
}

/* Long multiplication, in which no sum overflows. */
static struct ir_node *split_upper_product(struct ir_function *f, struct ir_node *n)
{
	struct halves a = halves_of(f, n->arg[0]), b = halves_of(f, n->arg[1]);
	struct ir_node *lowest = long_product(f, a.low, b.low), *inner, *outer, *top;

	inner = add_half(f, long_product(f, a.high, b.low), IR_HIGH, lowest);
	outer = add_half(f, long_product(f, a.low, b.high), IR_TRUNC, inner);
	top = add_half(f, long_product(f, a.high, b.high), IR_HIGH, inner);
	return add_half(f, top, IR_HIGH, outer);
}

/* The 32 bits of @high:@low from bit @count up, for a count from 0 to 32. */
static struct ir_node *window(struct ir_function *f, struct ir_node *high, struct ir_node *low,
			      unsigned int count)
{
	if (!count || count == 32)
		return count ? high : low;
	low = ir_binary_imm(f, IR_LSHR, low, count);
	return ir_binary(f, IR_OR, low, ir_binary_imm(f, IR_SHL, high, 32 - count));
}

static struct ir_node *split_shift(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *zero = ir_const(f, IR_I32, 0), *low;
	struct halves a = halves_of(f, n->arg[0]);
	unsigned int count = n->arg[1]->imm % 32;
	bool far = n->arg[1]->imm >= 32;

	if (n->op == IR_SHL) {
		low = ir_binary_imm(f, IR_SHL, a.low, count);
		if (far)
			return pair(f, zero, low);
		return pair(f, low, window(f, a.high, a.low, 32 - count));
	}
	if (n->op == IR_ROTR) {
		if (far)
			swap(a.low, a.high);
		low = window(f, a.high, a.low, count);
		return pair(f, low, window(f, a.low, a.high, count));
	}
	if (!far) {
		low = window(f, a.high, a.low, count);
		return pair(f, low, ir_binary_imm(f, n->op, a.high, count));
	}
	low = ir_binary_imm(f, n->op, a.high, count);
	return pair(f, low, n->op == IR_ASHR ? ir_binary_imm(f, IR_ASHR, a.high, 31) : zero);
}

static struct ir_node *split_swap(struct ir_function *f, struct ir_node *n)
{
	struct halves a = halves_of(f, n->arg[0]);
	struct ir_node *low = ir_unary(f, IR_BSWAP, a.high);

	return pair(f, low, ir_unary(f, IR_BSWAP, a.low));
}

static struct ir_node *split_select(struct ir_function *f, struct ir_node *n)
{
	struct halves a = halves_of(f, n->arg[2]), b = halves_of(f, n->arg[3]);
	struct ir_node *low = ir_select(f, n->cond, n->arg[0], n->arg[1], a.low, b.low);

	return pair(f, low, ir_select(f, n->cond, n->arg[0], n->arg[1], a.high, b.high));
}

static struct ir_node *split_load(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *first = ir_load(f, n->arg[0], n->imm, 4);
	struct ir_node *second = ir_load(f, n->arg[0], n->imm + 4, 4);

	return f->c->target->big_endian ? pair(f, second, first) : pair(f, first, second);
}

static void split_store(struct ir_function *f, struct ir_node *n)
{
	struct halves value = halves_of(f, n->arg[1]);

	if (f->c->target->big_endian)
		swap(value.low, value.high);
	ir_store(f, n->arg[0], n->imm, 4, value.low);
	ir_store(f, n->arg[0], n->imm + 4, 4, value.high);
	ir_delete(f, n);
}

/* Returns @n if it stays whole. */
static struct ir_node *split_value(struct ir_function *f, struct ir_node *n)
{
	if (ir_has(n, IR_BITWISE))
		return split_by_halves(f, n);
	if (ir_has(n, IR_SHIFTS))
		return ir_is_const(n->arg[1]) ? split_shift(f, n) : n;
	switch (n->op) {
	case IR_ADD:
	case IR_SUB:
		return split_sum(f, n);
	case IR_MUL:
		return split_product(f, n);
	case IR_UMULH:
		return split_upper_product(f, n);
	case IR_BSWAP:
		return split_swap(f, n);
	case IR_SEXT:
		return pair(f, n->arg[0], ir_binary_imm(f, IR_ASHR, n->arg[0], 31));
	case IR_SELECT:
		return split_select(f, n);
	case IR_LOAD:
		return split_load(f, n);
	default:
		return n;
	}
}

static void compare_instead(struct ir_node *n, enum rejit_cond cond, struct ir_node *a,
			    struct ir_node *b)
{
	n->cond = cond;
	ir_set_arg(n, 0, a);
	ir_set_arg(n, 1, b);
}

/* Compare single words where one pair of halves cannot matter. */
static void split_comparison(struct ir_function *f, struct ir_node *n)
{
	struct halves a = halves_of(f, n->arg[0]), b = halves_of(f, n->arg[1]);
	enum rejit_cond cond = n->cond, low_cond = rejit_with_sign(cond, false);
	u64 neutral = rejit_is_inclusive(cond) ? U32_MAX : 0;

	if (a.high == b.high)
		compare_instead(n, low_cond, a.low, b.low);
	else if (a.low == b.low || (!rejit_is_equality(cond) && ir_is(b.low, neutral)))
		compare_instead(n, cond, a.high, b.high);
	else if (rejit_is_equality(cond) && ir_is(n->arg[1], 0))
		compare_instead(n, cond, ir_binary(f, IR_OR, a.low, a.high), b.low);
}

static void split_node(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *value;
	unsigned int i;

	ir_seek(f, n);
	ir_resolve_args(n);
	if (n->op == IR_TRUNC || n->op == IR_HIGH) {
		ir_replace(n, ir_unary(f, n->op, n->arg[0]));
		return;
	}
	for (i = 0; i < n->nr_args; i++)
		if (n->arg[i]->op == IR_FRAME && n->arg[i]->type == IR_I64)
			ir_set_arg(n, i, ir_unary(f, IR_ZEXT, ir_unary(f, IR_TRUNC, n->arg[i])));
	if ((n->op == IR_BRANCH || n->op == IR_SELECT) && n->arg[0]->type == IR_I64 &&
	    f->c->options->optimise)
		split_comparison(f, n);
	if (n->op == IR_STORE && n->size == 8)
		split_store(f, n);
	if (n->type != IR_I64)
		return;
	value = split_value(f, n);
	if (value != n && ir_fits_u32(n))
		value = ir_unary(f, IR_ZEXT, ir_unary(f, IR_TRUNC, value));
	ir_replace(n, value);
}

/* Until finish_phis(), this has the whole arguments, and its mark is the half to take. */
static struct ir_node *half_phi(struct ir_function *f, struct ir_node *whole, enum ir_op which)
{
	u64 bits = ir_evaluate(which, IR_I32, whole->bits, 0);
	struct ir_node *phi;
	u32 i;

	if (!bits)
		return ir_const(f, IR_I32, 0);
	phi = ir_phi(f, whole->block, IR_I32);
	phi->mark = which;
	ir_bound(phi, bits, which == IR_HIGH ? upper_32_bits(whole->max) : whole->max);
	for (i = 0; i < whole->nr_args; i++)
		ir_set_arg(phi, i, whole->arg[i]);
	return phi;
}

static void split_phis(struct ir_function *f, struct ir_block *b)
{
	struct ir_node *phi, *low;

	ir_seek(f, b->first);
	ir_for_each_phi(phi, b) {
		if (phi->type == IR_I64 && rejit_work(f->c, phi->nr_args)) {
			low = half_phi(f, phi, IR_TRUNC);
			ir_replace(phi, pair(f, low, half_phi(f, phi, IR_HIGH)));
		}
	}
}

static void finish_phis(struct ir_function *f, struct ir_block *b)
{
	struct ir_node *phi;
	u32 i;

	ir_for_each_phi(phi, b) {
		for (i = 0; i < phi->nr_args && rejit_work(f->c, 1); i++) {
			if (phi->arg[i]->type == IR_I64) {
				ir_seek(f, b->preds[i]->last);
				ir_set_arg(phi, i, ir_unary(f, phi->mark, phi->arg[i]));
			}
		}
	}
}

void rejit_pass_split(struct ir_function *f)
{
	struct ir_block *b;
	struct ir_node *n;

	if (f->word == IR_I64)
		return;
	f->is_split = true;
	rejit_pass_sweep(f);
	for (b = f->entry; b && !f->c->error; b = b->next) {
		split_phis(f, b);
		for (n = b->first; n && rejit_work(f->c, 2); n = n->next)
			if (n->op != IR_PHI && n->op != IR_COPY)
				split_node(f, n);
	}
	ir_for_each_block(b, f)
		finish_phis(f, b);
}
