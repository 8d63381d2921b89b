// SPDX-License-Identifier: GPL-2.0
/* Instruction selection for arithmetic, and the dispatch to the rest. */
#include "arch/s390/backend.h"

static u32 binary(struct rejit_emitter *e, enum s390_form row, struct ir_node *a, struct ir_node *b)
{
	return rejit_define(e, row, rejit_use(e, a), rejit_use(e, b));
}

/* A two-address instruction on the low half, which keeps a clean operand clean. */
static u32 in_place(struct rejit_emitter *e, enum s390_form row, struct ir_node *a, s64 imm)
{
	return s390_clean_if(e, rejit_define(e, row, rejit_use(e, a), imm), s390_is_clean(e, a));
}

/* The same with two registers, where that takes no more instructions than @distinct. */
static u32 binary32(struct rejit_emitter *e, enum s390_form distinct, enum s390_form tied,
		    struct ir_node *a, struct ir_node *b)
{
	bool commutes = rejit_row(e, tied)->traits & REJIT_COMMUTES;
	bool clean = s390_is_clean(e, a) && (!commutes || s390_is_clean(e, b));
	bool no_copy = s390_dies(e, a) || (commutes && s390_dies(e, b));

	if (rejit_available(e, distinct) && !(clean && no_copy))
		return binary(e, distinct, a, b);
	return s390_clean_if(e, binary(e, tied, a, b), clean);
}

/* Whether a 32-bit sum of clean operands cannot carry, so that a 64-bit sum is clean. */
static bool sum_is_clean(struct rejit_emitter *e, struct ir_node *n)
{
	return n->type == IR_I32 && n->arg[0]->max + n->arg[1]->max <= U32_MAX &&
	       s390_is_clean(e, n->arg[0]) && s390_is_clean(e, n->arg[1]);
}

static u32 load_address(struct rejit_emitter *e, struct s390_address at)
{
	return rejit_define(e, LAY, at.base, at.offset, at.index);
}

static u32 add_constant(struct rejit_emitter *e, struct ir_node *n)
{
	struct ir_node *a = n->arg[0];
	s64 addend = ir_signed(n->arg[1]);
	struct s390_address at = { NONE };

	if (a->op == IR_ADD && rejit_foldable(e, a) && rejit_fits(e, LAY, addend)) {
		at = rejit_s390_match_sum(e, a);
		at.offset += addend;
		if (rejit_fits(e, LAY, at.offset))
			return load_address(e, at);
	}

	at = (struct s390_address){ rejit_use(e, a), addend, NONE };
	if (rejit_fits(e, LA, addend) && (n->type == IR_I64 || sum_is_clean(e, n)))
		return s390_clean_if(e, load_address(e, at), n->type == IR_I32);
	if (rejit_fits(e, LAY, addend) && !s390_dies(e, a))
		return load_address(e, at);
	if (n->type == IR_I32)
		return in_place(e, AFI, a, addend);
	if (rejit_fits(e, AGFI, addend) || rejit_fits(e, ALGFI, addend))
		return rejit_define(e, rejit_fits(e, AGFI, addend) ? AGFI : ALGFI, at.base, addend);
	return binary(e, s390_best(e, AGRK, AGR), a, n->arg[1]);
}

/* Whether @n is an extension that takes an instruction, unless its one user does the work. */
static bool is_extension(struct rejit_emitter *e, struct ir_node *n, enum ir_op op)
{
	struct ir_node *narrow = n->op == op && rejit_foldable(e, n) ? n->arg[0] : NULL;

	return narrow && (op == IR_ZEXT ? !s390_is_clean(e, narrow) : narrow->op != IR_LOAD);
}

static u32 select_add(struct rejit_emitter *e, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];
	struct s390_address at;
	u32 sum;
	int turn;

	if (ir_is_const(b))
		return add_constant(e, n);
	if (!(a->bits & b->bits)) {
		sum = rejit_s390_merge_field(e, ROSBG, n);
		if (sum != REJIT_NO_REG)
			return sum;
	}
	at = rejit_s390_match_sum(e, n);
	if (at.offset)
		return load_address(e, at);
	if (n->type == IR_I32 && !sum_is_clean(e, n))
		return binary32(e, ARK, AR, a, b);

	for (turn = 0; turn < 2; turn++) {
		if (is_extension(e, b, IR_ZEXT) || is_extension(e, b, IR_SEXT))
			return binary(e, b->op == IR_ZEXT ? ALGFR : AGFR, a, b->arg[0]);
		swap(a, b);
	}
	/* LOAD ADDRESS is the z10's only addition with three operands. */
	if (!rejit_available(e, AGRK) && !s390_dies(e, a) && !s390_dies(e, b))
		sum = rejit_define(e, LAY, rejit_use(e, a), 0, rejit_use(e, b));
	else
		sum = binary(e, s390_best(e, AGRK, AGR), a, b);
	return s390_clean_if(e, sum, n->type == IR_I32);
}

static u32 select_sub(struct rejit_emitter *e, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];

	if (ir_is(a, 0))
		return rejit_define(e, LCGR, rejit_use(e, b));
	if (n->type == IR_I32)
		return binary32(e, SRK, SR, a, b);
	if (is_extension(e, b, IR_ZEXT))
		return binary(e, SLGFR, a, b->arg[0]);
	return binary(e, s390_best(e, SGRK, SGR), a, b);
}

static u32 select_mul(struct rejit_emitter *e, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];

	if (n->type == IR_I32)
		return ir_is_const(b) ? in_place(e, MSFI, a, ir_signed(b)) :
					binary32(e, MSRKC, MSR, a, b);
	if (ir_is_const(b) && rejit_fits(e, MSGFI, b->imm))
		return rejit_define(e, MSGFI, rejit_use(e, a), b->imm);
	return binary(e, s390_best(e, MSGRKC, MSGR), a, b);
}

/* The even register gets a remainder or a product's upper half, the odd one a quotient. */
static u32 select_on_pair(struct rejit_emitter *e, struct ir_node *n)
{
	u32 a = rejit_use(e, n->arg[0]), b = rejit_use(e, n->arg[1]);
	u32 odd = rejit_new_value(e), even;

	if (n->op == IR_UDIV || n->op == IR_UREM)
		even = rejit_define(e, ON_PAIR, odd, rejit_use_constant(e, 0), a, b,
				    n->type == IR_I64 ? DLGR : DLR);
	else if (n->type == IR_I64)
		even = rejit_define(e, ON_ODD, odd, a, b, n->op == IR_UMULH ? MLGR : DSGR);
	else
		even = rejit_define(e, ON_ODD, odd, rejit_define(e, LGFR, a), b, DSGFR);
	return n->op == IR_UDIV || n->op == IR_SDIV ? odd : even;
}

void rejit_s390_expand_pair(struct rejit_emitter *e, const struct rejit_insn *insn)
{
	if (rejit_row_id(e, insn) == ON_PAIR)
		rejit_emit(e, rejit_immediate_of(insn), R0, R1, R0, R1, insn->op[4].reg);
	else
		rejit_emit(e, rejit_immediate_of(insn), R0, R1, R1, insn->op[3].reg);
}

u32 rejit_s390_select(struct rejit_emitter *e, struct ir_node *n)
{
	if (ir_has(n, IR_DIVIDES) || n->op == IR_UMULH)
		return select_on_pair(e, n);
	if (ir_has(n, IR_BITWISE))
		return rejit_s390_select_logic(e, n);
	if (ir_has(n, IR_SHIFTS))
		return rejit_s390_select_shift(e, n);

	switch (n->op) {
	case IR_ADD:
		return select_add(e, n);
	case IR_SUB:
		return select_sub(e, n);
	case IR_MUL:
		return select_mul(e, n);
	case IR_BSWAP:
	case IR_SWAP16:
		return rejit_s390_select_swap(e, n);
	case IR_ZEXT:
	case IR_SEXT:
		return rejit_s390_select_extension(e, n);
	case IR_SELECT:
	case IR_BRANCH:
		return rejit_s390_select_conditional(e, n);
	case IR_LOAD:
	case IR_STORE:
	case IR_ACQUIRE:
	case IR_RELEASE:
		return rejit_s390_select_access(e, n);
	case IR_UPDATE:
	case IR_FETCH:
	case IR_CMPXCHG:
		return rejit_s390_select_atomic(e, n);
	case IR_NOSPEC:
		/* As in the kernel's own JIT for s390. */
		return REJIT_NO_REG;
	default:
		return rejit_cannot_select(e, n);
	}
}
