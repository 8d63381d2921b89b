// SPDX-License-Identifier: GPL-2.0
/* Instruction selection for comparisons, and the branches and selects that use them. */
#include "arch/s390/backend.h"

/* The ways to compare, the best of each kind first. */
enum way {
	BRANCH_IMM,
	BRANCH_REG,
	SHORT_IMM,
	LONG_IMM,
	REGISTER,
	NR_WAYS
};

/* A comparison of @a with @second, an immediate or a value, by @row. */
struct choice {
	enum s390_form row;
	struct ir_node *a;
	s64 second;
	enum rejit_cond cond;
};

static enum s390_form row_for(enum ir_type type, bool is_signed, enum way way)
{
	static const u8 rows[][2][NR_WAYS] = {
		{ { CLIJ, CLRJ, CLFI, CLFI, CLR },	{ CIJ, CRJ, CHI, CFI, CR } },
		{ { CLGIJ, CLGRJ, CLGFI, CLGFI, CLGR },	{ CGIJ, CGRJ, CGHI, CGFI, CGR } },
	};

	return rows[type == IR_I64][is_signed][way];
}

static bool try_sign(struct rejit_emitter *e, const struct rejit_comparison *cmp, bool is_signed,
		     enum way way, struct choice *choice)
{
	bool negative = (cmp->a->bits | cmp->b->imm) > ir_ones(cmp->a->type) >> 1;

	*choice = (struct choice){
		.row = row_for(cmp->a->type, is_signed, way),
		.a = cmp->a,
		.second = is_signed ? ir_signed(cmp->b) : (s64)cmp->b->imm,
		.cond = rejit_with_sign(cmp->cond, is_signed),
	};
	return (choice->cond == cmp->cond || !negative) &&
	       rejit_fits(e, choice->row, choice->second);
}

static bool try_immediate(struct rejit_emitter *e, struct rejit_comparison cmp, enum way way,
			  struct choice *choice)
{
	if (!ir_is_const(cmp.b))
		return false;
	if (try_sign(e, &cmp, true, way, choice) || try_sign(e, &cmp, false, way, choice))
		return true;
	return way == BRANCH_IMM && rejit_adjust_bound(e, &cmp) &&
	       (try_sign(e, &cmp, true, way, choice) || try_sign(e, &cmp, false, way, choice));
}

static struct choice with_register(struct rejit_emitter *e, struct rejit_comparison cmp,
				   enum way way)
{
	return (struct choice){ row_for(cmp.a->type, rejit_is_signed(cmp.cond), way), cmp.a,
				rejit_use(e, cmp.b), cmp.cond };
}

/* TEST UNDER MASK sees one halfword of a register. */
static bool try_test(struct rejit_emitter *e, struct ir_node *n, struct choice *choice)
{
	static const enum s390_form rows[] = { TMLL, TMLH, TMHL, TMHH };
	struct rejit_comparison cmp = rejit_match_comparison(e, n);
	unsigned int half;

	if (!cmp.test || !ir_is_const(cmp.b) || !cmp.b->imm)
		return false;
	half = __ffs64(cmp.b->imm) / 16;
	*choice = (struct choice){ rows[half], cmp.a, cmp.b->imm >> 16 * half, cmp.cond };
	return rejit_fits(e, choice->row, choice->second);
}

static struct rejit_comparison comparison_of(struct ir_node *n)
{
	if (ir_is_const(n->arg[0]))
		return (struct rejit_comparison){ rejit_mirror(n->cond), n->arg[1], n->arg[0] };
	return (struct rejit_comparison){ n->cond, n->arg[0], n->arg[1] };
}

static bool try_flags(struct rejit_emitter *e, struct rejit_comparison cmp, struct choice *choice)
{
	return try_immediate(e, cmp, SHORT_IMM, choice) || try_immediate(e, cmp, LONG_IMM, choice);
}

static enum rejit_cond set_flags(struct rejit_emitter *e, const struct choice *choice)
{
	rejit_emit(e, choice->row, rejit_use(e, choice->a), choice->second);
	return choice->cond;
}

static void select_branch(struct rejit_emitter *e, struct ir_node *n)
{
	struct rejit_comparison cmp = comparison_of(n);
	struct choice choice;
	/* In a loop a constant had best wait in a register, unless a load can be folded. */
	bool hoist = e->block->loop && !(cmp.a->op == IR_LOAD && cmp.a->uses == 1);

	if (try_test(e, n, &choice) ||
	    (!try_immediate(e, cmp, BRANCH_IMM, &choice) && !hoist && try_flags(e, cmp, &choice))) {
		rejit_emit(e, BRC, set_flags(e, &choice), rejit_taken(e));
		return;
	}
	if (!try_immediate(e, cmp, BRANCH_IMM, &choice))
		choice = with_register(e, cmp, BRANCH_REG);
	rejit_emit(e, choice.row, rejit_use(e, choice.a), choice.second, choice.cond,
		   rejit_taken(e));
}

static bool is_immediate(struct rejit_emitter *e, const struct ir_node *n)
{
	return ir_is_const(n) && rejit_fits(e, LOCGHI, n->imm);
}

static u32 choose(struct rejit_emitter *e, enum rejit_cond cond, struct ir_node *then,
		  struct ir_node *otherwise)
{
	/* The value that is overwritten had best be one that is not needed again. */
	if (!is_immediate(e, then) && (is_immediate(e, otherwise) || !s390_dies(e, otherwise))) {
		swap(then, otherwise);
		cond = rejit_invert(cond);
	}
	if (is_immediate(e, then))
		return rejit_define(e, LOCGHI, rejit_use(e, otherwise), then->imm, cond);
	if (rejit_available(e, SELGR))
		return rejit_define(e, SELGR, rejit_use(e, then), rejit_use(e, otherwise), cond);
	if (rejit_available(e, LOCGR))
		return rejit_define(e, LOCGR, rejit_use(e, otherwise), rejit_use(e, then), cond);
	return rejit_define(e, SKIP_LGR, rejit_use(e, otherwise), rejit_use(e, then),
			    rejit_invert(cond));
}

u32 rejit_s390_select_conditional(struct rejit_emitter *e, struct ir_node *n)
{
	struct choice choice;

	if (n->op == IR_BRANCH) {
		select_branch(e, n);
		return REJIT_NO_REG;
	}
	if (!try_test(e, n, &choice) && !try_flags(e, comparison_of(n), &choice))
		choice = with_register(e, comparison_of(n), REGISTER);
	return s390_clean_if(e, choose(e, set_flags(e, &choice), n->arg[2], n->arg[3]),
			     s390_is_clean(e, n->arg[2]) && s390_is_clean(e, n->arg[3]));
}
