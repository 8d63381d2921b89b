// SPDX-License-Identifier: GPL-2.0
/* Rules for sums, products, quotients and addresses; see rules.h. */
#include "translate/opt/rules/rules.h"

/* Every target adds an offset in this range to an address at little cost. */
#define MIN_OFFSET	(-255)
#define MAX_OFFSET	4095

static bool is_power_of_two(const struct ir_node *n)
{
	return ir_is_const(n) && n->imm && !(n->imm & (n->imm - 1));
}

static bool is_negation(const struct ir_node *n)
{
	return n->op == IR_SUB && ir_is(n->arg[0], 0);
}

static bool is_offset(s64 value)
{
	return value >= MIN_OFFSET && value <= MAX_OFFSET;
}

static bool is_in_frame(const struct ir_function *f, const struct ir_node *frame, s64 addend)
{
	s64 to_top = -frame->frame.offset;

	return addend <= to_top && addend >= to_top - f->areas[frame->frame.area].depth;
}

static struct ir_node *add_constant(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];

	if (!b->imm)
		return a;
	if (a->op == IR_FRAME && is_in_frame(f, a, ir_signed(b)))
		return ir_binary(f, IR_ADD, a, b);
	if (ir_is_imm(a, IR_ADD) && (a->uses == 1 || is_offset(ir_signed(a->arg[1]))))
		return ir_rewrite_imm(f, n, a->arg[0], a->arg[1]->imm + b->imm);
	if (ir_is_sole(a, IR_SUB) && ir_is_const(a->arg[0]))
		return ir_binary(f, IR_SUB, ir_const(f, n->type, a->arg[0]->imm + b->imm),
				 a->arg[1]);
	return NULL;
}

/* Whether @n adds a small constant, and cannot carry out of 32 bits. */
static bool is_short_sum(const struct ir_node *n)
{
	return ir_is_imm(n, IR_ADD) && n->arg[1]->imm <= MAX_OFFSET &&
	       n->arg[0]->max + n->arg[1]->imm <= U32_MAX;
}

/* The rules for a + b that are not symmetric. */
static struct ir_node *add_in_order(struct ir_function *f, struct ir_node *a, struct ir_node *b)
{
	if (is_negation(b))
		return ir_binary(f, IR_SUB, a, b->arg[1]);
	if (b->op == IR_SUB && b->arg[1] == a)
		return b->arg[0];
	/* Outermost, a constant can join another, or the offset of an access. */
	if (ir_is_sole_imm(a, IR_ADD) && is_offset(ir_signed(a->arg[1])))
		return ir_binary(f, IR_ADD, ir_binary(f, IR_ADD, a->arg[0], b), a->arg[1]);
	if (ir_is_sole(a, IR_ZEXT) && a->arg[0]->uses == 1 && is_short_sum(a->arg[0])) {
		b = ir_binary(f, IR_ADD, b, ir_unary(f, IR_ZEXT, a->arg[0]->arg[0]));
		return ir_binary_imm(f, IR_ADD, b, a->arg[0]->arg[1]->imm);
	}
	return NULL;
}

struct ir_node *ir_rule_add(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];

	if (ir_is_const(b))
		return add_constant(f, n);
	if (a == b)
		return ir_binary_imm(f, IR_SHL, a, 1);
	return add_in_order(f, a, b) ?: add_in_order(f, b, a) ?: ir_find_rotation(f, n);
}

/* Take @n apart as the result plus @addend. */
static struct ir_node *without_addend(struct ir_node *n, u64 *addend)
{
	*addend = ir_is_imm(n, IR_ADD) ? n->arg[1]->imm : 0;
	return *addend ? n->arg[0] : n;
}

struct ir_node *ir_rule_sub(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];
	u64 plus, minus;

	if (ir_is_const(b))
		return ir_binary_imm(f, IR_ADD, a, -b->imm);
	if (without_addend(a, &plus) == without_addend(b, &minus))
		return ir_const(f, n->type, plus - minus);
	if (is_negation(b))
		return ir_binary(f, IR_ADD, a, b->arg[1]);
	if (a->op == IR_ADD && (a->arg[0] == b || a->arg[1] == b))
		return ir_other_arg(a, b);
	if (b->op == IR_SUB && b->arg[0] == a)
		return b->arg[1];
	if (ir_is(a, 0) && ir_is_sole(b, IR_SUB))
		return ir_rewrite(n, b->arg[1], b->arg[0]);
	if (ir_is_const(a) && ir_is_sole_imm(b, IR_ADD))
		return ir_rewrite(n, ir_const(f, n->type, a->imm - minus), b->arg[0]);
	return NULL;
}

struct ir_node *ir_rule_mul(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];

	if (!ir_is_const(b))
		return NULL;
	if (!b->imm)
		return b;
	if (is_power_of_two(b))
		return ir_binary_imm(f, IR_SHL, a, __ffs64(b->imm));
	if (ir_is(b, U64_MAX))
		return ir_binary(f, IR_SUB, ir_const(f, n->type, 0), a);
	if (ir_is_sole_imm(a, IR_MUL))
		return ir_rewrite_imm(f, n, a->arg[0], a->arg[1]->imm * b->imm);
	return NULL;
}

struct ir_node *ir_rule_divide(struct ir_function *f, struct ir_node *n)
{
	bool quotient = n->op == IR_UDIV || n->op == IR_SDIV;
	struct ir_node *a = n->arg[0], *b = n->arg[1];

	if (ir_is(b, 0))
		return quotient ? b : a;
	if (ir_is_signed_division(n)) {
		if ((a->bits | b->bits) & ir_sign_bit(n->type))
			return NULL;
		return ir_binary(f, quotient ? IR_UDIV : IR_UREM, a, b);
	}
	if (ir_is_const(b) && a->max < b->imm)
		return quotient ? ir_const(f, n->type, 0) : a;
	if (!is_power_of_two(b))
		return NULL;
	if (quotient)
		return ir_binary_imm(f, IR_LSHR, a, __ffs64(b->imm));
	return ir_binary_imm(f, IR_AND, a, b->imm - 1);
}

/* Move a constant from the address of a load or a store into its offset. */
static bool fold_offset(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *sum = n->arg[0];
	s64 addend;

	if (sum->op == IR_TRUNC || (sum->op == IR_ZEXT && is_short_sum(sum->arg[0])))
		sum = sum->arg[0];
	if (!ir_is_imm(sum, IR_ADD))
		return false;
	addend = ir_signed(sum->arg[1]);
	if (!is_offset(addend) || !is_offset(addend + (s64)n->imm))
		return false;

	n->imm += addend;
	ir_set_arg(n, 0, ir_convert(f, f->word, sum->arg[0]));
	return true;
}

struct ir_node *ir_rule_access(struct ir_function *f, struct ir_node *n)
{
	if (fold_offset(f, n))
		return n;
	if (n->op == IR_LOAD)
		return ir_read_frozen(f, n);
	return ir_want_bits(n, 1, ir_low_bits(8 * n->size)) ? n : NULL;
}
