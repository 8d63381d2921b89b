// SPDX-License-Identifier: GPL-2.0
/* Instruction selection for logic, shifts, bit fields, extensions and byte swaps. */
#include "arch/arm64/backend.h"

struct logic_rows {
	enum a64_form with_mask;
	enum a64_form with_register;
	enum a64_form with_complement;
};

static const struct logic_rows logic_rows[] = {
	[IR_AND] = { AND_I_W, AND_R_W, BIC_R_W },
	[IR_OR]  = { ORR_I_W, ORR_R_W, ORN_R_W },
	[IR_XOR] = { EOR_I_W, EOR_R_W, EON_R_W },
};

static u32 with_register(struct rejit_emitter *e, enum a64_form row, u32 a, struct ir_node *b)
{
	struct a64_operand second = rejit_arm64_logic_operand(e, b);

	return rejit_define(e, sized(row, b), a, second.value, second.modifier);
}

static bool is_shifted(struct rejit_emitter *e, struct ir_node *n)
{
	return is_modified(rejit_arm64_logic_operand(e, n));
}

static u32 select_logic(struct rejit_emitter *e, struct ir_node *n)
{
	const struct logic_rows *rows = &logic_rows[n->op];
	struct ir_node *a = n->arg[0], *b = n->arg[1];

	if (ir_is_const(b) && rejit_fits(e, sized(rows->with_mask, n), b->imm))
		return rejit_define(e, sized(rows->with_mask, n), rejit_use(e, a), b->imm);
	if (rejit_match_not(a) || (!rejit_match_not(b) && is_shifted(e, a) && !is_shifted(e, b)))
		swap(a, b);
	if (rejit_match_not(b))
		return with_register(e, rows->with_complement, use_or_zero(e, a),
				     rejit_match_not(b));
	return with_register(e, rows->with_register, use_or_zero(e, a), b);
}

/* A field that lies in the low word needs no zero extension of its source. */
static u32 use_field_source(struct rejit_emitter *e, const struct rejit_bit_field *field)
{
	if (field->from + field->width <= 32)
		return use_word(e, field->source);
	return rejit_use(e, field->source);
}

static u64 placed_mask(const struct rejit_bit_field *field)
{
	return ir_low_bits(field->width) << field->to;
}

/* One instruction moves a field to bit 0 or from it. */
static bool is_movable_field(struct ir_node *n, struct rejit_bit_field *field)
{
	return rejit_match_field(n, field) && !field->from != !field->to;
}

static u32 move_field(struct rejit_emitter *e, struct ir_node *n,
		      const struct rejit_bit_field *field)
{
	u32 source = use_field_source(e, field);

	if (field->from)
		return rejit_define(e, sized(UBFX_W, n), source, rejit_field_mask(field));
	return rejit_define(e, sized(UBFIZ_W, n), source, placed_mask(field));
}

static u32 select_and(struct rejit_emitter *e, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *mask = n->arg[1];
	struct rejit_bit_field field;
	u64 filled;

	if (!ir_is_const(mask))
		return select_logic(e, n);
	if (is_movable_field(n, &field))
		return move_field(e, n, &field);
	if (rejit_fits(e, AND_I_W, mask->imm))
		return rejit_define(e, AND_I_W, use_word(e, a), mask->imm);

	/* The mask may as well keep the bits that are known to be zero. */
	filled = (mask->imm | ~a->bits) & ir_ones(n->type);
	if (rejit_fits(e, sized(AND_I_W, n), filled))
		return rejit_define(e, sized(AND_I_W, n), rejit_use(e, a), filled);
	return select_logic(e, n);
}

/* The low bits of @high above the high bits of @low. */
static bool is_funnel(const struct ir_node *high, const struct ir_node *low)
{
	return ir_is_imm(high, IR_SHL) && ir_is_imm(low, IR_LSHR) &&
	       high->arg[1]->imm + low->arg[1]->imm == ir_width(low->type);
}

static u32 select_or(struct rejit_emitter *e, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1], *into;
	struct rejit_bit_field field;

	if (is_funnel(b, a))
		swap(a, b);
	if (is_funnel(a, b))
		return rejit_define(e, sized(EXTR_W, n), rejit_use(e, a->arg[0]),
				    rejit_use(e, b->arg[0]), b->arg[1]->imm);
	if (!rejit_match_insert(n, &into, &field) || (field.from && field.to))
		return select_logic(e, n);
	return rejit_define(e, sized(field.to ? BFI_W : BFXIL_W, n), rejit_use(e, into),
			    use_field_source(e, &field),
			    field.to ? placed_mask(&field) : rejit_field_mask(&field));
}

static u32 select_xor(struct rejit_emitter *e, struct ir_node *n)
{
	struct ir_node *a = rejit_match_not(n);

	if (!a)
		return select_logic(e, n);
	if (a->op == IR_XOR && rejit_foldable(e, a))
		return with_register(e, EON_R_W, rejit_use(e, a->arg[0]), a->arg[1]);
	return with_register(e, ORN_R_W, ZR, a);
}

static u32 shift_by_constant(struct rejit_emitter *e, struct ir_node *n, unsigned int count)
{
	static const enum a64_form rows[] = {
		[IR_SHL] = LSL_I_W, [IR_LSHR] = LSR_I_W, [IR_ASHR] = ASR_I_W,
	};
	struct ir_node *a = n->arg[0];
	struct rejit_bit_field field;
	u32 source;

	if (rejit_match_signed_field(n, &field))
		return rejit_define(e, sized(SBFX_W, n), use_field_source(e, &field),
				    rejit_field_mask(&field));
	if (is_movable_field(n, &field) && field.source != a)
		return move_field(e, n, &field);
	if (n->op == IR_SHL && a->op == IR_ZEXT) {
		field = (struct rejit_bit_field){ a, 0, count, min(32U, 64 - count) };
		return move_field(e, n, &field);
	}

	source = rejit_use(e, a);
	if (n->op == IR_ROTR)
		return rejit_define(e, sized(EXTR_W, n), source, source, count);
	return rejit_define(e, sized(rows[n->op], n), source, count);
}

static u32 select_shift(struct rejit_emitter *e, struct ir_node *n)
{
	static const enum a64_form rows[] = {
		[IR_SHL] = LSLV_W, [IR_LSHR] = LSRV_W, [IR_ASHR] = ASRV_W,
	};
	struct ir_node *count = n->arg[1];

	if (ir_is_const(count))
		return shift_by_constant(e, n, count->imm);
	count = rejit_shift_count(count, ir_width(n->type) - 1);
	return rejit_define(e, sized(rows[n->op], n), rejit_use(e, n->arg[0]),
			    rejit_use(e, count));
}

static u32 extend_sign(struct rejit_emitter *e, struct ir_node *word)
{
	struct rejit_bit_field field;

	if (rejit_arm64_is_signed_load(e, rejit_use(e, word)))
		return rejit_use(e, word);
	if (!rejit_match_signed_field(word, &field))
		field = (struct rejit_bit_field){ .source = word, .width = 32 };
	return rejit_define(e, SBFX_X, rejit_use(e, field.source), rejit_field_mask(&field));
}

u32 rejit_arm64_select_bits(struct rejit_emitter *e, struct ir_node *n)
{
	switch (n->op) {
	case IR_AND:
		return select_and(e, n);
	case IR_OR:
		return select_or(e, n);
	case IR_XOR:
		return select_xor(e, n);
	case IR_BSWAP:
		return rejit_define(e, sized(REV_W, n), rejit_use(e, n->arg[0]));
	case IR_SWAP16:
		return rejit_define(e, REV16, rejit_use(e, n->arg[0]));
	case IR_ZEXT:
		return rejit_define(e, MOV_W, rejit_use(e, n->arg[0]));
	case IR_SEXT:
		return extend_sign(e, n->arg[0]);
	default:
		return ir_has(n, IR_SHIFTS) ? select_shift(e, n) : rejit_cannot_select(e, n);
	}
}
