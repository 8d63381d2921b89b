// SPDX-License-Identifier: GPL-2.0
/* Shifts and extensions that fold into the last operand of another instruction. */
#include "arch/arm64/backend.h"

/* Folding into each of two users still saves an instruction; beyond that it costs cycles. */
static bool worth_folding(const struct ir_node *n)
{
	return n->uses <= 2;
}

struct a64_operand rejit_arm64_logic_operand(struct rejit_emitter *e, struct ir_node *n)
{
	static const enum a64_shift shifts[] = {
		[IR_SHL] = A64_LSL, [IR_LSHR] = A64_LSR, [IR_ASHR] = A64_ASR, [IR_ROTR] = A64_ROR,
	};
	struct rejit_shift shift;

	if (!worth_folding(n) || !rejit_match_shift(n, &shift))
		return (struct a64_operand){ .value = use_or_zero(e, n) };
	return (struct a64_operand){
		.value = rejit_use(e, shift.source),
		.modifier = shifts[shift.op] | shift.amount,
	};
}

static struct a64_operand extended(struct rejit_emitter *e, struct ir_node *source,
				   enum a64_extend from_byte, unsigned int width)
{
	return (struct a64_operand){
		.value = use_word(e, source),
		.modifier = from_byte + (width / 16 << 3),
		.extended = width == 8 || width == 16 || width == 32,
	};
}

/* The result is not @extended if @n is no extension, or one that takes no instruction. */
static struct a64_operand match_extension(struct rejit_emitter *e, struct ir_node *n)
{
	struct ir_node *inner = n->op == IR_ZEXT ? n->arg[0] : n;
	struct rejit_bit_field field;

	if (!worth_folding(n))
		return (struct a64_operand){};
	if (ir_is_imm(inner, IR_AND) && worth_folding(inner)) {
		u64 mask = inner->arg[1]->imm;

		if (mask == U8_MAX || mask == U16_MAX || mask == U32_MAX)
			return extended(e, inner->arg[0], A64_UXTB, fls64(mask));
	}
	if (n->op == IR_ZEXT && !rejit_zero_extended(e, rejit_use(e, inner)))
		return extended(e, inner, A64_UXTB, 32);
	if (n->op == IR_SEXT && !rejit_arm64_is_signed_load(e, rejit_use(e, n->arg[0])))
		return extended(e, n->arg[0], A64_SXTB, 32);
	if (rejit_match_signed_field(n, &field) && !field.from)
		return extended(e, field.source, A64_SXTB, field.width);
	return (struct a64_operand){};
}

/* Additions and comparisons can extend as well as shift, but cannot rotate. */
struct a64_operand rejit_arm64_arith_operand(struct rejit_emitter *e, struct ir_node *n)
{
	struct a64_operand operand = match_extension(e, n);

	if (operand.extended)
		return operand;
	if (ir_is_imm(n, IR_SHL) && worth_folding(n) && n->arg[1]->imm <= A64_MAX_EXTEND_SHIFT) {
		operand = match_extension(e, n->arg[0]);
		operand.modifier |= n->arg[1]->imm;
		if (operand.extended)
			return operand;
	}
	if (n->op == IR_ROTR)
		return (struct a64_operand){ .value = rejit_use(e, n) };
	return rejit_arm64_logic_operand(e, n);
}
