// SPDX-License-Identifier: GPL-2.0
/* Instruction selection for comparisons, and the branches and selects that use them. */
#include "arch/arm64/backend.h"

static void test_bits(struct rejit_emitter *e, struct ir_node *a, struct ir_node *b)
{
	struct a64_operand second;

	if (ir_is_const(b) && rejit_fits(e, TST_I_W, b->imm)) {
		rejit_emit(e, TST_I_W, use_word(e, a), b->imm);
	} else if (ir_is_const(b) && rejit_fits(e, sized(TST_I_W, a), b->imm)) {
		rejit_emit(e, sized(TST_I_W, a), rejit_use(e, a), b->imm);
	} else {
		if (is_modified(rejit_arm64_logic_operand(e, a)))
			swap(a, b);
		second = rejit_arm64_logic_operand(e, b);
		rejit_emit(e, sized(TST_R_W, a), rejit_use(e, a), second.value, second.modifier);
	}
}

/* Adding -b sets the flags as subtracting b does, for any b that CMP cannot take and CMN can. */
static bool compare_immediate(struct rejit_emitter *e, const struct rejit_comparison *cmp)
{
	s64 b = ir_signed(cmp->b);
	enum a64_form row = sized(b < 0 ? CMN_I_W : CMP_I_W, cmp->a);
	u64 magnitude = b < 0 ? -(u64)b : b;

	if (!rejit_fits(e, row, magnitude))
		return false;
	rejit_emit(e, row, rejit_use(e, cmp->a), magnitude);
	return true;
}

/* A value is below a power of two if it has no bits from there up. */
static bool compare_magnitude(struct rejit_emitter *e, struct rejit_comparison *cmp)
{
	u64 limit = cmp->b->imm;

	if ((cmp->cond != REJIT_LTU && cmp->cond != REJIT_GEU) || hweight64(limit) != 1)
		return false;
	test_bits(e, cmp->a, ir_const(e->f, cmp->b->type, -limit));
	cmp->cond = cmp->cond == REJIT_LTU ? REJIT_EQ : REJIT_NE;
	return true;
}

/* Try the ways that need no register for the constant. */
static bool compare_constant(struct rejit_emitter *e, struct rejit_comparison *cmp)
{
	struct rejit_comparison adjusted = *cmp;

	if (compare_immediate(e, cmp) || compare_magnitude(e, cmp))
		return true;
	if (!rejit_adjust_bound(e, &adjusted) ||
	    !(compare_immediate(e, &adjusted) || compare_magnitude(e, &adjusted)))
		return false;
	cmp->cond = adjusted.cond;
	return true;
}

/* Set the flags, and return the condition to test. */
static enum rejit_cond set_flags(struct rejit_emitter *e, struct rejit_comparison cmp)
{
	struct a64_operand second;

	if (cmp.test) {
		test_bits(e, cmp.a, cmp.b);
		return cmp.cond;
	}
	if (ir_is_const(cmp.b) && compare_constant(e, &cmp))
		return cmp.cond;

	second = rejit_arm64_arith_operand(e, cmp.b);
	if (!is_modified(second) && is_modified(rejit_arm64_arith_operand(e, cmp.a))) {
		second = rejit_arm64_arith_operand(e, cmp.a);
		cmp.a = cmp.b;
		cmp.cond = rejit_mirror(cmp.cond);
	}
	rejit_emit(e, sized(second.extended ? CMP_E_W : CMP_R_W, cmp.a),
		   use_beside(e, cmp.a, second), second.value, second.modifier);
	return cmp.cond;
}

/* Whether the comparison is a test of one bit; if so, @bit has it, with %REJIT_NE for set. */
static bool match_bit(struct rejit_comparison *cmp, unsigned int *bit)
{
	bool negative = cmp->cond == REJIT_LT || cmp->cond == REJIT_LE;

	if (cmp->test) {
		if (!ir_is_const(cmp->b) || hweight64(cmp->b->imm) != 1)
			return false;
		*bit = __ffs64(cmp->b->imm);
		if (ir_is_imm(cmp->a, IR_LSHR) &&
		    *bit + cmp->a->arg[1]->imm < ir_width(cmp->a->type)) {
			*bit += cmp->a->arg[1]->imm;
			cmp->a = cmp->a->arg[0];
		}
		return true;
	}
	if (!rejit_is_signed(cmp->cond) ||
	    !ir_is(cmp->b, rejit_is_inclusive(cmp->cond) ? U64_MAX : 0))
		return false;
	*bit = ir_width(cmp->a->type) - 1;
	if (cmp->a->op == IR_SEXT) {
		cmp->a = cmp->a->arg[0];
		*bit = 31;
	}
	cmp->cond = negative ? REJIT_NE : REJIT_EQ;
	return true;
}

/* Outside a loop, an EOR and a CBZ save making a constant that CMP cannot take. */
static bool differs_by_mask(struct rejit_emitter *e, const struct ir_node *b)
{
	return ir_is_const(b) && !e->block->loop && rejit_fits(e, sized(EOR_I_W, b), b->imm) &&
	       !rejit_fits(e, CMP_I_X, b->imm) && !rejit_fits(e, CMN_I_X, -(u64)ir_signed(b));
}

void rejit_arm64_select_branch(struct rejit_emitter *e, struct ir_node *n)
{
	struct rejit_comparison cmp = rejit_match_comparison(e, n);
	bool equality = rejit_is_equality(cmp.cond) && !cmp.test;
	unsigned int bit;
	u32 value;

	if (match_bit(&cmp, &bit)) {
		rejit_emit(e, TBZ, cmp.cond, rejit_use(e, cmp.a), bit, rejit_taken(e));
	} else if (equality && ir_is(cmp.b, 0)) {
		cmp.a = cmp.a->op == IR_ZEXT ? cmp.a->arg[0] : cmp.a;
		rejit_emit(e, sized(CBZ_W, cmp.a), cmp.cond, rejit_use(e, cmp.a), rejit_taken(e));
	} else if (equality && differs_by_mask(e, cmp.b)) {
		value = rejit_define(e, sized(EOR_I_W, cmp.a), rejit_use(e, cmp.a), cmp.b->imm);
		rejit_emit(e, sized(CBZ_W, cmp.a), cmp.cond, value, rejit_taken(e));
	} else {
		cmp.cond = set_flags(e, cmp);
		rejit_emit(e, BCC, cmp.cond, rejit_taken(e));
	}
}

/* The second source of a conditional select, and the row that makes a wanted value of it. */
struct alternative {
	enum a64_form row;
	u32 source;
};

static struct alternative match_alternative(struct rejit_emitter *e, struct ir_node *n,
					    struct ir_node *first)
{
	if (ir_is(n, 1) || ir_is(n, U64_MAX))
		return (struct alternative){ ir_is(n, 1) ? CSINC_W : CSINV_W, ZR };
	if (ir_is_const(first) && !ir_is(n, 0) && ir_is(n, first->imm + 1))
		return (struct alternative){ CSINC_W, rejit_use(e, first) };
	if (n->op == IR_ADD && ir_is(n->arg[1], 1) && rejit_foldable(e, n))
		return (struct alternative){ CSINC_W, rejit_use(e, n->arg[0]) };
	if (n->op == IR_SUB && ir_is(n->arg[0], 0) && rejit_foldable(e, n))
		return (struct alternative){ CSNEG_W, rejit_use(e, n->arg[1]) };
	if (rejit_match_not(n) && rejit_foldable(e, n))
		return (struct alternative){ CSINV_W, rejit_use(e, n->arg[0]) };
	return (struct alternative){ CSEL_W, use_or_zero(e, n) };
}

u32 rejit_arm64_select_choice(struct rejit_emitter *e, struct ir_node *n)
{
	enum rejit_cond cond = set_flags(e, rejit_match_comparison(e, n));
	struct ir_node *then = n->arg[2], *otherwise = n->arg[3];
	struct alternative other = match_alternative(e, otherwise, then);

	if (other.row == CSEL_W) {
		other = match_alternative(e, then, otherwise);
		then = otherwise;
		cond = rejit_invert(cond);
	}
	return rejit_define(e, sized(other.row, n), use_or_zero(e, then), other.source, cond);
}

/* Add to @total the result of @n, a select between 0 and 1. */
u32 rejit_arm64_count_if(struct rejit_emitter *e, struct ir_node *total, struct ir_node *n)
{
	enum rejit_cond cond = set_flags(e, rejit_match_comparison(e, n));
	u32 value = rejit_use(e, total);

	return rejit_define(e, sized(CSINC_W, n), value, value,
			    ir_is(n->arg[2], 0) ? cond : rejit_invert(cond));
}
