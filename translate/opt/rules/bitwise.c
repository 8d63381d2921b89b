// SPDX-License-Identifier: GPL-2.0
/* Rules for logic, shifts, rotations, swaps and conversions; see rules.h. */
#include "translate/opt/rules/rules.h"

/* An argument of @n that equals it in the bits @wanted, or else @n. */
static struct ir_node *bypass(struct ir_node *n, u64 wanted)
{
	if (n->op == IR_OR || n->op == IR_XOR) {
		if (!(n->arg[1]->bits & wanted))
			return n->arg[0];
		if (!(n->arg[0]->bits & wanted))
			return n->arg[1];
	}
	if (ir_is_sole_imm(n, IR_AND) && !(wanted & n->arg[0]->bits & ~n->arg[1]->imm))
		return n->arg[0];
	return n;
}

/* @n reads only the bits @wanted of an argument: skip what does not affect them. */
bool ir_want_bits(struct ir_node *n, unsigned int index, u64 wanted)
{
	struct ir_node *value = bypass(n->arg[index], wanted);

	if (value == n->arg[index])
		return false;
	ir_set_arg(n, index, value);
	return true;
}

static bool has_arg(const struct ir_node *n, enum ir_op op, const struct ir_node *arg)
{
	return n->op == op && (n->arg[0] == arg || n->arg[1] == arg);
}

/* The rules that AND and OR share; @dual is the other of the two. */
static struct ir_node *absorb(struct ir_node *n, enum ir_op dual)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];

	if (a == b || has_arg(a, n->op, b) || has_arg(b, dual, a))
		return a;
	if (has_arg(b, n->op, a) || has_arg(a, dual, b))
		return b;
	return NULL;
}

struct ir_node *ir_rule_and(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];

	if (!ir_is_const(b))
		return absorb(n, IR_OR);
	if (!(a->bits & ~b->imm))
		return a;
	if (ir_is_imm(a, IR_AND))
		return ir_rewrite_imm(f, n, a->arg[0], a->arg[1]->imm & b->imm);
	if (ir_is_imm(a, IR_OR) && !(b->imm & ~a->arg[1]->imm))
		return b;
	return ir_want_bits(n, 0, b->imm) ? n : NULL;
}

/*
 * Whether @n is @x shifted left by @count. Compilers fold such a shift into an
 * earlier one, or into a multiplication, as most hash functions have.
 */
static bool is_shifted_left(const struct ir_node *n, const struct ir_node *x, unsigned int count)
{
	if (ir_is_imm(n, IR_SHL) && n->arg[0] == x)
		return n->arg[1]->imm == count;
	if (ir_is_imm(n, IR_SHL) && ir_is_imm(x, IR_SHL))
		return n->arg[0] == x->arg[0] && n->arg[1]->imm == x->arg[1]->imm + count;
	return ir_is_imm(n, IR_MUL) && ir_is_imm(x, IR_MUL) && n->arg[0] == x->arg[0] &&
	       ir_is(n->arg[1], x->arg[1]->imm << count);
}

static struct ir_node *join_rotation(struct ir_function *f, struct ir_node *left,
				     struct ir_node *right)
{
	if (!ir_is_imm(right, IR_LSHR) || !right->arg[1]->imm ||
	    !is_shifted_left(left, right->arg[0], ir_width(right->type) - right->arg[1]->imm))
		return NULL;
	return ir_binary(f, IR_ROTR, right->arg[0], right->arg[1]);
}

/* @n is an OR, an XOR or an ADD, which are all one where no bits meet. */
struct ir_node *ir_find_rotation(struct ir_function *f, struct ir_node *n)
{
	return join_rotation(f, n->arg[0], n->arg[1]) ?: join_rotation(f, n->arg[1], n->arg[0]);
}

struct ir_node *ir_rule_or(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];

	if (ir_is_const(b)) {
		if (!b->imm)
			return a;
		if (!(a->bits & ~b->imm))
			return b;
		if (ir_is_sole_imm(a, IR_OR))
			return ir_rewrite_imm(f, n, a->arg[0], a->arg[1]->imm | b->imm);
		return ir_want_bits(n, 0, ~b->imm) ? n : NULL;
	}
	if (ir_is_imm(a, IR_AND) && ir_is_imm(b, IR_AND) && a->arg[0] == b->arg[0])
		return ir_binary_imm(f, IR_AND, a->arg[0], a->arg[1]->imm | b->arg[1]->imm);
	return absorb(n, IR_AND) ?: ir_find_rotation(f, n);
}

struct ir_node *ir_rule_xor(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];

	if (ir_is(b, 0))
		return a;
	if (a == b)
		return ir_const(f, n->type, 0);
	if (ir_is_const(b) && ir_is_sole_imm(a, IR_XOR))
		return ir_rewrite_imm(f, n, a->arg[0], a->arg[1]->imm ^ b->imm);
	if (has_arg(a, IR_XOR, b))
		return ir_other_arg(a, b);
	if (has_arg(b, IR_XOR, a))
		return ir_other_arg(b, a);
	return ir_find_rotation(f, n);
}

/* @x shifted logically: left by @left, or right if that is negative. */
static struct ir_node *shift_by(struct ir_function *f, struct ir_node *x, int left)
{
	if (!left)
		return x;
	return ir_binary_imm(f, left > 0 ? IR_SHL : IR_LSHR, x, left > 0 ? left : -left);
}

/* @n shifts by a constant what was shifted the same way by another. */
static struct ir_node *add_counts(struct ir_function *f, struct ir_node *n)
{
	unsigned int count = n->arg[0]->arg[1]->imm + n->arg[1]->imm, width = ir_width(n->type);

	if (n->op == IR_ROTR)
		count %= width;
	else if (n->op == IR_ASHR)
		count = min(count, width - 1);
	else if (count >= width)
		return ir_const(f, n->type, 0);
	return ir_rewrite(n, n->arg[0]->arg[0], ir_const(f, IR_I32, count));
}

static struct ir_node *left_shift(struct ir_function *f, struct ir_node *n, int count)
{
	struct ir_node *a = n->arg[0];

	if (ir_is_imm(a, IR_LSHR)) {
		int right = a->arg[1]->imm;

		if (!(a->arg[0]->bits & ir_low_bits(right)))
			return shift_by(f, a->arg[0], count - right);
		if (right == count)
			return ir_binary_imm(f, IR_AND, a->arg[0], U64_MAX << count);
	}
	/* A field that is moved back to where it came from. */
	if (ir_is_sole_imm(a, IR_AND) && ir_is_imm(a->arg[0], IR_LSHR) &&
	    a->arg[0]->arg[1]->imm == count)
		return ir_binary_imm(f, IR_AND, a->arg[0]->arg[0], a->arg[1]->imm << count);
	if (count >= 32 && a->op == IR_ZEXT && a->arg[0]->op == IR_TRUNC)
		return ir_rewrite(n, a->arg[0]->arg[0], n->arg[1]);
	return ir_want_bits(n, 0, ir_ones(n->type) >> count) ? n : NULL;
}

static struct ir_node *right_shift(struct ir_function *f, struct ir_node *n, int count)
{
	struct ir_node *a = n->arg[0];
	u64 ones = ir_ones(n->type);

	if (ir_is_imm(a, IR_SHL)) {
		int left = a->arg[1]->imm;

		if (!(a->arg[0]->bits & ~(ones >> left)))
			return shift_by(f, a->arg[0], left - count);
		if (left == count || (left < count && a->uses == 1))
			return ir_binary_imm(f, IR_AND, shift_by(f, a->arg[0], left - count),
					     ones >> count);
	}
	if (ir_is_sole_imm(a, IR_AND) ||
	    (ir_is_imm(a, IR_AND) && (a->arg[1]->imm | ir_low_bits(count)) == ones))
		return ir_binary_imm(f, IR_AND, shift_by(f, a->arg[0], -count),
				     a->arg[1]->imm >> count);
	return ir_want_bits(n, 0, ones << count) ? n : NULL;
}

static struct ir_node *signed_shift(struct ir_function *f, struct ir_node *n, int count)
{
	struct ir_node *a = n->arg[0], *low;

	if (n->type != IR_I64 || !ir_is_imm(a, IR_SHL) || a->arg[1]->imm != 32 || count < 32)
		return NULL;
	low = ir_convert(f, IR_I32, a->arg[0]);
	return ir_unary(f, IR_SEXT, ir_binary_imm(f, IR_ASHR, low, count - 32));
}

struct ir_node *ir_rule_shift(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *count = n->arg[1];

	if (ir_is(count, 0))
		return a;
	if (n->op == IR_ASHR && !(a->bits & ir_sign_bit(n->type)))
		return ir_binary(f, IR_LSHR, a, count);
	if (!ir_is_const(count))
		return NULL;
	if (ir_is_imm(a, n->op))
		return add_counts(f, n);

	switch (n->op) {
	case IR_SHL:
		return left_shift(f, n, count->imm);
	case IR_LSHR:
		return right_shift(f, n, count->imm);
	case IR_ASHR:
		return signed_shift(f, n, count->imm);
	default:
		return NULL;
	}
}

struct ir_node *ir_rule_swap(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *a = n->arg[0];

	if (a->op == n->op)
		return a->arg[0];
	if (ir_is_imm(a, IR_AND) && a->arg[0]->op == n->op)
		return ir_binary_imm(f, IR_AND, a->arg[0]->arg[0],
				     ir_evaluate(n->op, n->type, a->arg[1]->imm, 0));
	return NULL;
}

struct ir_node *ir_rule_convert(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *folded = ir_fold_conversion(f, n->op, a);

	if (folded)
		return folded;
	switch (n->op) {
	case IR_ZEXT:
		return a->op == IR_TRUNC && ir_fits_u32(a->arg[0]) ? a->arg[0] : NULL;
	case IR_SEXT:
		return a->bits <= S32_MAX ? ir_unary(f, IR_ZEXT, a) : NULL;
	case IR_TRUNC:
		return ir_want_bits(n, 0, U32_MAX) ? n : NULL;
	default:
		return n->op == IR_PAIR && ir_is(n->arg[1], 0) ? ir_unary(f, IR_ZEXT, a) : NULL;
	}
}
