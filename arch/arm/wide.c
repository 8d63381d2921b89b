// SPDX-License-Identifier: GPL-2.0
/* Instruction selection for the 64-bit operations whose halves depend on each other. */
#include "arch/arm/backend.h"

static u32 add_or_subtract(struct rejit_emitter *e, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];
	bool add = n->op == IR_ADD;
	u32 low;

	if (ir_is_const(b) && ir_signed(b) < 0) {
		b = ir_const(e->f, IR_I64, -b->imm);
		add = !add;
	}
	if (n->op == IR_ADD && ir_is_const(rejit_half(e, a, true)) && !ir_is_const(b))
		swap(a, b);

	low = rejit_arm_alu(e, add ? ADDS_I : SUBS_I, add ? ADDS_R : SUBS_R,
			    rejit_half(e, a, false), rejit_half(e, b, false));
	n->value_high = rejit_arm_alu(e, add ? ADC_I : SBC_I, add ? ADC_R : SBC_R,
				      rejit_half(e, a, true), rejit_half(e, b, true));
	return low;
}

/*
 * Bits leave the half @from for the half @into. A shift by a register uses its
 * whole low byte, so a logical one by 32 - count or count - 32 gives zero
 * whenever that is negative, and the cases need no test.
 */
static u32 shift(struct rejit_emitter *e, struct ir_node *n)
{
	bool left = n->op == IR_SHL;
	enum arm_form along = left ? LSL_R : LSR_R, against = left ? LSR_R : LSL_R;
	enum arm_form outer = n->op == IR_ASHR ? ASR_R : along;
	u32 from = rejit_use_half(e, n->arg[0], !left), into = rejit_use_half(e, n->arg[0], left);
	u32 count = rejit_use(e, n->arg[1]);
	u32 crossing, beyond;

	crossing = rejit_define(e, against, from, rejit_define(e, RSB_I, count, 32));
	into = rejit_define(e, ORR_R, rejit_define(e, along, into, count), crossing, 0);
	if (n->arg[1]->max >= 32) {
		beyond = rejit_define(e, n->op == IR_ASHR ? SUBS_I : SUB_I, count, 32);
		beyond = rejit_define(e, outer, from, beyond);
		if (n->op == IR_ASHR)
			into = rejit_define(e, MOVCC_R, into, beyond, REJIT_GEU);
		else
			into = rejit_define(e, ORR_R, into, beyond, 0);
	}
	from = rejit_define(e, outer, from, count);

	n->value_high = left ? into : from;
	return left ? from : into;
}

u32 rejit_arm_select_wide(struct rejit_emitter *e, struct ir_node *n)
{
	switch (n->op) {
	case IR_ADD:
	case IR_SUB:
		return add_or_subtract(e, n);
	case IR_MUL:
		n->value_high = rejit_new_value(e);
		return rejit_define(e, UMULL, n->value_high, rejit_use(e, n->arg[0]),
				    rejit_use(e, n->arg[1]));
	case IR_SHL:
	case IR_LSHR:
	case IR_ASHR:
		return shift(e, n);
	default:
		return rejit_cannot_select(e, n);
	}
}
