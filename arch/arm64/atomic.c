// SPDX-License-Identifier: GPL-2.0
/*
 * Ordered accesses and atomics. An operation that returns a value is fully
 * ordered: with LSE by acquiring and releasing in one instruction, and
 * otherwise by a releasing store and a barrier after the loop.
 */
#include "arch/arm64/backend.h"

struct update_rows {
	enum a64_form update;
	enum a64_form fetch;
	enum a64_form compute;
};

static struct update_rows rows_for(enum ir_op update)
{
	switch (update) {
	case IR_ADD:
		return (struct update_rows){ STADD_W, LDADDAL_W, ADD_R_W };
	case IR_AND:
		return (struct update_rows){ STCLR_W, LDCLRAL_W, AND_R_W };
	case IR_OR:
		return (struct update_rows){ STSET_W, LDSETAL_W, ORR_R_W };
	case IR_XOR:
		return (struct update_rows){ STEOR_W, LDEORAL_W, EOR_R_W };
	default:
		return (struct update_rows){ .fetch = SWPAL_W };
	}
}

/* None of these instructions takes an offset. */
static u32 exact_address(struct rejit_emitter *e, struct ir_node *n)
{
	struct rejit_address at;

	if (ir_is_const(n->arg[0]))
		return rejit_use_constant(e, n->arg[0]->imm + n->imm);
	at = rejit_match_address(e, n);
	return at.offset ? rejit_arm64_add(e, IR_I64, at.base, at.offset) : at.base;
}

/* LSE clears bits where BPF keeps them. */
static u32 use_complement(struct rejit_emitter *e, struct ir_node *n)
{
	if (ir_is_const(n))
		return rejit_use(e, ir_const(e->f, n->type, ~n->imm));
	if (rejit_match_not(n))
		return rejit_use(e, n->arg[0]);
	return rejit_define(e, sized(ORN_R_W, n), ZR, rejit_use(e, n), 0);
}

static u32 select_lse(struct rejit_emitter *e, struct ir_node *n, u32 address)
{
	bool wide = n->size == 8;
	u32 operand;

	if (n->op == IR_CMPXCHG)
		return rejit_define(e, CASAL_W + wide, rejit_use(e, n->arg[1]),
				    use_or_zero(e, n->arg[2]), address);

	operand = n->update == IR_AND ? use_complement(e, n->arg[1]) : use_or_zero(e, n->arg[1]);
	if (n->op == IR_FETCH || n->update == IR_COPY)
		return rejit_define(e, rows_for(n->update).fetch + wide, address, operand);
	rejit_emit(e, rows_for(n->update).update + wide, operand, address);
	return REJIT_NO_REG;
}

static u32 select_exclusive(struct rejit_emitter *e, struct ir_node *n, u32 address)
{
	u32 status = rejit_new_value(e), operand = use_or_zero(e, n->arg[1]);
	bool wide = n->size == 8;

	if (n->op == IR_CMPXCHG)
		return rejit_define(e, CMPXCHG_W + wide, status, use_or_zero(e, n->arg[2]), address,
				    operand);
	return rejit_define(e, (n->op == IR_FETCH ? FETCH_W : UPDATE_W) + wide, status,
			    rejit_new_value(e), address, operand, n->update);
}

u32 rejit_arm64_select_atomic(struct rejit_emitter *e, struct ir_node *n)
{
	static const enum a64_form acquires[] = { LDARB, LDARH, LDAR_W, LDAR_X };
	static const enum a64_form releases[] = { STLRB, STLRH, STLR_W, STLR_X };
	u32 address = exact_address(e, n);

	if (n->op == IR_ACQUIRE)
		return rejit_define(e, acquires[__ffs64(n->size)], address);
	if (n->op == IR_RELEASE) {
		rejit_emit(e, releases[__ffs64(n->size)], use_or_zero(e, n->arg[1]), address);
		return REJIT_NO_REG;
	}
	if (rejit_has(e->c, REJIT_ARM64_LSE))
		return select_lse(e, n, address);
	return select_exclusive(e, n, address);
}

/* This comes after allocation, since a spill inside the loop could clear the monitor. */
void rejit_arm64_expand_atomic(struct rejit_emitter *e, const struct rejit_insn *insn)
{
	u32 old = insn->op[0].reg, status = insn->op[1].reg, new = insn->op[2].reg;
	u32 address = insn->op[3].reg, operand = insn->op[4].reg;
	struct rejit_insn *retry = rejit_new_label(e->c), *done = rejit_new_label(e->c);
	bool wide = !(insn->form->traits & REJIT_ZEROES_UPPER);
	enum a64_form row = rejit_row_id(e, insn) - wide;

	rejit_splice(e->at, retry);
	rejit_emit(e, LDXR_W + wide, old, address);
	if (row == CMPXCHG_W) {
		rejit_emit(e, CMP_R_W + wide, old, operand, 0);
		rejit_emit(e, BCC, REJIT_NE, rejit_label_arg(done));
	} else if (rejit_immediate_of(insn) == IR_COPY) {
		new = operand;
	} else {
		rejit_emit(e, rows_for(rejit_immediate_of(insn)).compute + wide, new, old, operand,
			   0);
	}
	rejit_emit(e, (row == UPDATE_W ? STXR_W : STLXR_W) + wide, status, new, address);
	rejit_emit(e, CBZ_W, REJIT_NE, status, rejit_label_arg(retry));
	rejit_splice(e->at, done);
	if (row != UPDATE_W)
		emit_bare(e, DMB);
}
