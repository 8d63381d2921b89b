// SPDX-License-Identifier: GPL-2.0
/* Instruction selection for comparisons, and the branches and selects that use them. */
#include "arch/arm/backend.h"

static bool is_immediate(struct rejit_emitter *e, const struct ir_node *n)
{
	return ir_is_const(n) && rejit_fits(e, CMP_I, n->imm);
}

static void set_flags(struct rejit_emitter *e, enum arm_form with_imm, enum arm_form with_reg,
		      struct ir_node *a, struct ir_node *b)
{
	struct arm_operand second;

	if (is_immediate(e, b)) {
		rejit_emit(e, with_imm, rejit_use(e, a), b->imm);
	} else {
		second = rejit_arm_operand(e, b);
		rejit_emit(e, with_reg, rejit_use(e, a), second.value, second.shift);
	}
}

static enum rejit_cond compare_words(struct rejit_emitter *e, struct rejit_comparison cmp)
{
	struct rejit_comparison adjusted = cmp;

	if (ir_is_const(cmp.b) && !is_immediate(e, cmp.b)) {
		/* Adding -b sets the flags as subtracting b does, but for 0 and S32_MIN. */
		if (rejit_fits(e, CMN_I, (u32)-cmp.b->imm)) {
			rejit_emit(e, CMN_I, rejit_use(e, cmp.a), (u32)-cmp.b->imm);
			return cmp.cond;
		}
		if (rejit_adjust_bound(e, &adjusted) && is_immediate(e, adjusted.b))
			cmp = adjusted;
	}
	set_flags(e, CMP_I, CMP_R, cmp.a, cmp.b);
	return cmp.cond;
}

/* The upper halves decide, unless they are equal. This cannot order signed values. */
static void compare_in_turn(struct rejit_emitter *e, struct ir_node *a, struct ir_node *b)
{
	struct ir_node *low = rejit_half(e, b, false);

	set_flags(e, CMP_I, CMP_R, rejit_half(e, a, true), rejit_half(e, b, true));
	if (is_immediate(e, low))
		rejit_emit(e, CMPCC_I, rejit_use(e, a), low->imm, REJIT_EQ);
	else
		rejit_emit(e, CMPCC_R, rejit_use(e, a), rejit_use(e, low), REJIT_EQ);
}

/* A subtraction with borrow leaves Z wrong, so it tells only "less" from "not less". */
static bool borrow_decides(enum rejit_cond cond)
{
	return cond == REJIT_LTU || cond == REJIT_GEU || cond == REJIT_LT || cond == REJIT_GE;
}

static enum rejit_cond compare_pairs(struct rejit_emitter *e, struct rejit_comparison cmp)
{
	if (!rejit_is_equality(cmp.cond) && !borrow_decides(cmp.cond) &&
	    !rejit_adjust_bound(e, &cmp) &&
	    (rejit_is_signed(cmp.cond) || !ir_is_const(rejit_half(e, cmp.b, true)))) {
		swap(cmp.a, cmp.b);
		cmp.cond = rejit_mirror(cmp.cond);
	}
	if (borrow_decides(cmp.cond)) {
		set_flags(e, CMP_I, CMP_R, rejit_half(e, cmp.a, false),
			  rejit_half(e, cmp.b, false));
		rejit_arm_alu(e, SBCS_I, SBCS_R, rejit_half(e, cmp.a, true),
			      rejit_half(e, cmp.b, true));
	} else {
		compare_in_turn(e, cmp.a, cmp.b);
	}
	return cmp.cond;
}

/* Set the flags for a branch or a select, and return the condition to test. */
static enum rejit_cond compare(struct rejit_emitter *e, struct ir_node *n)
{
	struct rejit_comparison cmp = rejit_match_comparison(e, n);

	if (cmp.a->type == IR_I64)
		return compare_pairs(e, cmp);
	if (!cmp.test)
		return compare_words(e, cmp);

	/* A mask that TST cannot hold is likely to be one UBFX or UXTH. */
	if (ir_is_const(cmp.b) && !is_immediate(e, cmp.b) && rejit_is_run(cmp.b->imm))
		set_flags(e, CMP_I, CMP_R, n->arg[0], n->arg[1]);
	else
		set_flags(e, TST_I, TST_R, cmp.a, cmp.b);
	return cmp.cond;
}

u32 rejit_arm_select_conditional(struct rejit_emitter *e, struct ir_node *n)
{
	enum rejit_cond cond = compare(e, n);
	struct ir_node *then, *otherwise;

	if (n->op == IR_BRANCH) {
		rejit_emit(e, BCC, cond, rejit_taken(e));
		return REJIT_NO_REG;
	}

	/* The value that is overwritten had best be one that is not needed again. */
	then = n->arg[2];
	otherwise = n->arg[3];
	if (!is_immediate(e, then) &&
	    (is_immediate(e, otherwise) || then->uses < otherwise->uses)) {
		swap(then, otherwise);
		cond = rejit_invert(cond);
	}
	if (is_immediate(e, then))
		return rejit_define(e, MOVCC_I, rejit_use(e, otherwise), then->imm, cond);
	return rejit_define(e, MOVCC_R, rejit_use(e, otherwise), rejit_use(e, then), cond);
}
