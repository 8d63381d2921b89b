// SPDX-License-Identifier: GPL-2.0
/*
 * Divisions: by a constant, as a multiplication; where the target has no
 * instruction, as a call; and where its instruction traps, with a safe divisor.
 * None of these takes a branch, which could be mispredicted.
 */
#include "translate/legalise/legalise.h"

/* Translated code calls these. */
static u32 divide_u32(u32 a, u32 b)
{
	return b ? a / b : 0;
}

static u64 divide_u64(u64 a, u64 b)
{
	return b ? div64_u64(a, b) : 0;
}

u64 rejit_divider(bool wide)
{
	return wide ? (unsigned long)divide_u64 : (unsigned long)divide_u32;
}

static const struct rejit_helper *divider(struct ir_function *f, enum ir_type type)
{
	struct rejit_helper *helper = rejit_new(f->c, NODES, struct rejit_helper, 1);
	bool wide = type == IR_I64;
	struct rejit_arg arg = { wide ? REJIT_U64 : REJIT_U32, REJIT_ACCESS_NONE };

	if (helper)
		*helper = (struct rejit_helper){
			.name = wide ? "divide_u64" : "divide_u32",
			.address = f->c->options->dividers[wide] ?: rejit_divider(wide),
			.nr_args = 2,
			.args = { arg, arg },
			.result = arg.width,
			.native = true,
		};
	return helper;
}

static bool has_instruction(const struct ir_function *f, enum ir_type type)
{
	return ir_width(type) <= ir_width(f->word) && rejit_has(f->c, f->c->target->can.divide);
}

static struct ir_node *unsigned_quotient(struct ir_function *f, struct ir_node *a,
					 struct ir_node *b)
{
	const struct rejit_helper *helper;

	if (ir_is_const(b) && f->c->options->optimise)
		return ir_divide_by_constant(f, a, b->imm);
	helper = divider(f, a->type);
	if (!helper)
		return a;
	return ir_convert(f, a->type, ir_call(f, helper, (struct ir_node *[]){ a, b }));
}

/* All ones if @a is negative, else zero. */
static struct ir_node *sign_of(struct ir_function *f, struct ir_node *a)
{
	if (a->bits <= ir_ones(a->type) >> 1)
		return ir_const(f, a->type, 0);
	return ir_binary_imm(f, IR_ASHR, a, ir_width(a->type) - 1);
}

static struct ir_node *negate_if(struct ir_function *f, struct ir_node *a, struct ir_node *sign)
{
	return ir_binary(f, IR_SUB, ir_binary(f, IR_XOR, a, sign), sign);
}

static struct ir_node *signed_quotient(struct ir_function *f, struct ir_node *a, struct ir_node *b)
{
	struct ir_node *a_sign = sign_of(f, a), *b_sign = sign_of(f, b), *quotient;

	a = negate_if(f, a, a_sign);
	quotient = unsigned_quotient(f, a, negate_if(f, b, b_sign));
	return negate_if(f, quotient, ir_binary(f, IR_XOR, a_sign, b_sign));
}

/* With a quotient of 0 for a divisor of 0, the remainder comes out as BPF has it. */
static struct ir_node *without_instruction(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1], *quotient;

	if (n->op == IR_UREM && ir_is_const(b) && hweight64(b->imm) == 1)
		return ir_binary_imm(f, IR_AND, a, b->imm - 1);
	quotient = ir_is_signed_division(n) ? signed_quotient(f, a, b) : unsigned_quotient(f, a, b);
	if (n->op == IR_UDIV || n->op == IR_SDIV)
		return quotient;
	return ir_binary(f, IR_SUB, a, ir_binary(f, IR_MUL, quotient, b));
}

/* The result for a divisor of 0, or if signed of -1. */
static struct ir_node *special_result(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1], *zero = ir_const(f, n->type, 0);

	switch (n->op) {
	case IR_UDIV:
		return zero;
	case IR_UREM:
		return a;
	case IR_SDIV:
		return ir_binary(f, IR_AND, ir_binary(f, IR_SUB, zero, a), b);
	default:
		return ir_binary(f, IR_AND, a, ir_binary_imm(f, IR_XOR, b, U64_MAX));
	}
}

static struct ir_node *without_trap(struct ir_function *f, struct ir_node *n)
{
	bool is_signed = ir_is_signed_division(n);
	enum rejit_cond cond = is_signed ? REJIT_LEU : REJIT_EQ;
	struct ir_node *b = n->arg[1], *special, *result;
	struct ir_node *tested = ir_binary_imm(f, IR_ADD, b, is_signed);
	struct ir_node *limit = ir_const(f, n->type, is_signed);

	if (ir_is_const(b) && !ir_is(b, 0) && !(is_signed && ir_is(b, U64_MAX)))
		return n;
	special = special_result(f, n);
	if (ir_is_const(b))
		return special;
	b = ir_select(f, cond, tested, limit, ir_const(f, n->type, 1), b);
	result = ir_make(f, n->op, n->type, n->arg[0], b);
	return ir_select(f, cond, tested, limit, special, result);
}

static struct ir_node *legalise(struct ir_function *f, struct ir_node *n)
{
	const struct ir_node *b = n->arg[1];
	bool by_constant = ir_is_const(b) && f->c->options->optimise;

	/* Correcting the signs takes about as long as the instruction does. */
	if (by_constant && ir_is_signed_division(n) && n->arg[0]->bits > ir_ones(n->type) >> 1)
		by_constant = hweight64(b->imm) <= 1;
	if (by_constant || !has_instruction(f, n->type))
		return without_instruction(f, n);
	return f->c->target->can.divide_traps ? without_trap(f, n) : n;
}

void rejit_pass_divisions(struct ir_function *f)
{
	struct ir_block *b;
	struct ir_node *n;

	ir_for_each_block(b, f) {
		ir_for_each_node(n, b) {
			if (!ir_has(n, IR_DIVIDES) || !rejit_work(f->c, 32))
				continue;
			ir_seek(f, n);
			ir_resolve_args(n);
			ir_replace(n, legalise(f, n));
		}
	}
}
