// SPDX-License-Identifier: GPL-2.0
/* Instruction selection for 32-bit arithmetic. */
#include "arch/arm/backend.h"

static u32 shift_operand(const struct rejit_shift *shift)
{
	switch (shift->op) {
	case IR_SHL:
		return ARM_LSL | shift->amount;
	case IR_LSHR:
		return ARM_LSR | shift->amount;
	case IR_ASHR:
		return ARM_ASR | shift->amount;
	default:
		return ARM_ROR | shift->amount;
	}
}

/* A shift is free in an operand, so it is folded even into each of two users. */
static bool folds_as_shift(struct ir_node *n, struct rejit_shift *shift)
{
	return n->uses <= 2 && rejit_match_shift(n, shift);
}

static bool is_shift(struct ir_node *n)
{
	struct rejit_shift shift;

	return folds_as_shift(n, &shift);
}

struct arm_operand rejit_arm_operand(struct rejit_emitter *e, struct ir_node *n)
{
	struct rejit_shift shift;

	if (folds_as_shift(n, &shift))
		return (struct arm_operand){ rejit_use(e, shift.source), shift_operand(&shift) };
	return (struct arm_operand){ rejit_use(e, n), 0 };
}

static u32 with_register(struct rejit_emitter *e, enum arm_form row, struct ir_node *a,
			 struct ir_node *b)
{
	struct arm_operand second = rejit_arm_operand(e, b);

	return rejit_define(e, row, rejit_use(e, a), second.value, second.shift);
}

u32 rejit_arm_alu(struct rejit_emitter *e, enum arm_form with_imm, enum arm_form with_reg,
		  struct ir_node *a, struct ir_node *b)
{
	if (ir_is_const(b) && rejit_fits(e, with_imm, b->imm))
		return rejit_define(e, with_imm, rejit_use(e, a), b->imm);
	return with_register(e, with_reg, a, b);
}

static u32 commutative(struct rejit_emitter *e, enum arm_form with_imm, enum arm_form with_reg,
		       struct ir_node *a, struct ir_node *b)
{
	if (is_shift(a) && !is_shift(b) && !(ir_is_const(b) && rejit_fits(e, with_imm, b->imm)))
		swap(a, b);
	return rejit_arm_alu(e, with_imm, with_reg, a, b);
}

u32 rejit_arm_add(struct rejit_emitter *e, u32 base, u32 addend)
{
	if (rejit_fits(e, ADD_I, addend))
		return rejit_define(e, ADD_I, base, addend);
	if (rejit_fits(e, SUB_I, -addend))
		return rejit_define(e, SUB_I, base, -addend);
	if (rejit_fits(e, ADDW, addend))
		return rejit_define(e, ADDW, base, addend);
	if (rejit_fits(e, SUBW, -addend))
		return rejit_define(e, SUBW, base, -addend);
	return rejit_define(e, ADD_R, base, rejit_use_constant(e, addend), 0);
}

/* A multiplication by 2^n + 1 or 2^n - 1 is one shifted addition or subtraction. */
static enum arm_form multiply_row(const struct ir_node *factor)
{
	if (ir_is_const(factor) && factor->imm > 2 && factor->imm < U32_MAX) {
		if (hweight32(factor->imm - 1) == 1)
			return ADD_R;
		if (hweight32(factor->imm + 1) == 1)
			return RSB_R;
	}
	return MUL;
}

static u32 select_mul(struct rejit_emitter *e, struct ir_node *a, struct ir_node *b)
{
	enum arm_form row = multiply_row(b);
	u32 x = rejit_use(e, a);

	if (row == MUL)
		return rejit_define(e, MUL, x, rejit_use(e, b));
	return rejit_define(e, row, x, x, ARM_LSL | __ffs64(b->imm + (row == ADD_R ? -1 : 1)));
}

static bool is_product(struct rejit_emitter *e, struct ir_node *n)
{
	return n->op == IR_MUL && rejit_foldable(e, n) && multiply_row(n->arg[1]) == MUL;
}

static u32 accumulate(struct rejit_emitter *e, enum arm_form row, struct ir_node *total,
		      struct ir_node *product)
{
	return rejit_define(e, row, rejit_use(e, product->arg[0]), rejit_use(e, product->arg[1]),
			    rejit_use(e, total));
}

static u32 select_add(struct rejit_emitter *e, struct ir_node *a, struct ir_node *b)
{
	int turn;

	if (ir_is_const(b))
		return rejit_arm_add(e, rejit_use(e, a), b->imm);
	for (turn = 0; turn < 2; turn++) {
		if (is_product(e, b))
			return accumulate(e, MLA, a, b);
		if (b->op == IR_AND && rejit_foldable(e, b) && !is_shift(b->arg[0]) &&
		    (ir_is(b->arg[1], U8_MAX) || ir_is(b->arg[1], U16_MAX)))
			return rejit_define(e, ir_is(b->arg[1], U8_MAX) ? UXTAB : UXTAH,
					    rejit_use(e, a), rejit_use(e, b->arg[0]));
		swap(a, b);
	}
	return commutative(e, ADD_I, ADD_R, a, b);
}

static u32 select_sub(struct rejit_emitter *e, struct ir_node *a, struct ir_node *b)
{
	if (is_product(e, b) && rejit_available(e, MLS))
		return accumulate(e, MLS, a, b);
	if ((ir_is_const(a) && rejit_fits(e, RSB_I, a->imm)) || (is_shift(a) && !is_shift(b)))
		return rejit_arm_alu(e, RSB_I, RSB_R, b, a);
	return rejit_arm_alu(e, SUB_I, SUB_R, a, b);
}

/* AND and OR have twins that invert their second operand. */
static u32 select_logic(struct rejit_emitter *e, struct ir_node *n)
{
	bool is_and = n->op == IR_AND;
	enum arm_form imm = is_and ? AND_I : ORR_I, not_imm = is_and ? BIC_I : ORN_I;
	enum arm_form reg = is_and ? AND_R : ORR_R, not_reg = is_and ? BIC_R : ORN_R;
	struct ir_node *a = n->arg[0], *b = n->arg[1];

	if (ir_is_const(b) && !rejit_fits(e, imm, b->imm) && rejit_fits(e, not_imm, (u32)~b->imm))
		return rejit_define(e, not_imm, rejit_use(e, a), (u32)~b->imm);
	if (rejit_match_not(a))
		swap(a, b);
	if (rejit_match_not(b) && rejit_available(e, not_reg))
		return with_register(e, not_reg, a, rejit_match_not(b));
	return commutative(e, imm, reg, n->arg[0], n->arg[1]);
}

static u32 select_and(struct rejit_emitter *e, struct ir_node *n)
{
	struct ir_node *a = n->arg[0];
	u32 mask = n->arg[1]->imm;
	struct rejit_bit_field field;
	bool extracts;

	if (!ir_is_const(n->arg[1]))
		return select_logic(e, n);

	extracts = rejit_available(e, UBFX) && rejit_match_field(n, &field) && !field.to;
	if (extracts && field.from)
		return rejit_define(e, UBFX, rejit_use(e, field.source), rejit_field_mask(&field));
	if (mask == U8_MAX || mask == U16_MAX)
		return rejit_define(e, mask == U8_MAX ? UXTB : UXTH, rejit_use(e, a));
	if (rejit_fits(e, AND_I, mask) || rejit_fits(e, BIC_I, ~mask))
		return select_logic(e, n);
	if (extracts)
		return rejit_define(e, UBFX, rejit_use(e, field.source), rejit_field_mask(&field));
	if (rejit_fits(e, BFC, ~mask))
		return rejit_define(e, BFC, rejit_use(e, a), ~mask);
	return select_logic(e, n);
}

static u32 select_or(struct rejit_emitter *e, struct ir_node *n)
{
	struct rejit_bit_field field;
	struct ir_node *into;

	if (rejit_available(e, BFI) && rejit_match_insert(n, &into, &field) && !field.from)
		return rejit_define(e, BFI, rejit_use(e, into), rejit_use(e, field.source),
				    ir_low_bits(field.width) << field.to);
	return select_logic(e, n);
}

static u32 select_xor(struct rejit_emitter *e, struct ir_node *n)
{
	struct arm_operand inverted;

	if (!rejit_match_not(n))
		return commutative(e, EOR_I, EOR_R, n->arg[0], n->arg[1]);
	inverted = rejit_arm_operand(e, n->arg[0]);
	return rejit_define(e, MVN_R, inverted.value, inverted.shift);
}

static u32 select_shift(struct rejit_emitter *e, struct ir_node *n)
{
	static const enum arm_form by_register[] = {
		[IR_SHL] = LSL_R, [IR_LSHR] = LSR_R, [IR_ASHR] = ASR_R,
	};
	struct rejit_bit_field field;
	struct rejit_shift shift;

	if (rejit_match_signed_field(n, &field)) {
		if (!field.from && (field.width == 8 || field.width == 16))
			return rejit_define(e, field.width == 8 ? SXTB : SXTH,
					    rejit_use(e, field.source));
		if (rejit_available(e, SBFX))
			return rejit_define(e, SBFX, rejit_use(e, field.source),
					    rejit_field_mask(&field));
	}
	if (rejit_match_shift(n, &shift))
		return rejit_define(e, SHIFT_I, rejit_use(e, shift.source), shift_operand(&shift));
	return rejit_define(e, by_register[n->op], rejit_use(e, n->arg[0]),
			    rejit_use(e, n->arg[1]));
}

/* The hardware's results for a divisor of 0 or -1 are BPF's. */
static u32 select_divide(struct rejit_emitter *e, struct ir_node *n)
{
	u32 a = rejit_use(e, n->arg[0]), b = rejit_use(e, n->arg[1]);
	u32 quotient = rejit_define(e, ir_is_signed_division(n) ? SDIV : UDIV, a, b);

	if (n->op == IR_UDIV || n->op == IR_SDIV)
		return quotient;
	return rejit_define(e, MLS, quotient, b, a);
}

static u32 select_multiply_high(struct rejit_emitter *e, struct ir_node *n)
{
	u32 high = rejit_new_value(e);

	rejit_define(e, UMULL, high, rejit_use(e, n->arg[0]), rejit_use(e, n->arg[1]));
	return high;
}

u32 rejit_arm_select_arith(struct rejit_emitter *e, struct ir_node *n)
{
	if (ir_has(n, IR_DIVIDES))
		return select_divide(e, n);
	if (ir_has(n, IR_SHIFTS))
		return select_shift(e, n);

	switch (n->op) {
	case IR_ADD:
		return select_add(e, n->arg[0], n->arg[1]);
	case IR_SUB:
		return select_sub(e, n->arg[0], n->arg[1]);
	case IR_MUL:
		return select_mul(e, n->arg[0], n->arg[1]);
	case IR_UMULH:
		return select_multiply_high(e, n);
	case IR_AND:
		return select_and(e, n);
	case IR_OR:
		return select_or(e, n);
	case IR_XOR:
		return select_xor(e, n);
	case IR_BSWAP:
	case IR_SWAP16:
		return rejit_define(e, n->op == IR_BSWAP ? REV : REV16, rejit_use(e, n->arg[0]));
	default:
		return rejit_cannot_select(e, n);
	}
}
