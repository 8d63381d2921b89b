// SPDX-License-Identifier: GPL-2.0
/*
 * Addresses, loads, stores and atomics. Every load acquires and every store
 * releases: only a store followed by a load can seem to change places.
 */
#include "arch/s390/backend.h"

/* One term of a sum, with any constant part of it added to @offset. */
static u32 match_term(struct rejit_emitter *e, struct ir_node *n, s64 *offset)
{
	if (ir_is_const(n) && rejit_fits(e, LGHI, ir_signed(n))) {
		*offset += ir_signed(n);
		return NONE;
	}
	if (n->op == IR_FRAME) {
		*offset += e->f->areas[n->frame.area].top + n->frame.offset;
		return SP;
	}
	if (ir_is_imm(n, IR_ADD) && rejit_foldable(e, n) &&
	    rejit_fits(e, LGHI, ir_signed(n->arg[1]))) {
		*offset += ir_signed(n->arg[1]);
		n = n->arg[0];
	}
	return rejit_use(e, n);
}

/* An addition as an address. Its displacement is well within LAY's range. */
struct s390_address rejit_s390_match_sum(struct rejit_emitter *e, struct ir_node *sum)
{
	struct s390_address at = { .offset = 0 };

	at.base = match_term(e, sum->arg[0], &at.offset);
	at.index = match_term(e, sum->arg[1], &at.offset);
	return at;
}

static struct s390_address match_address(struct rejit_emitter *e, struct ir_node *n)
{
	struct rejit_address plain = rejit_match_address(e, n);
	struct s390_address at;

	/* Such an address is in this CPU's lowcore. */
	if (ir_is_const(n->arg[0]) && rejit_fits(e, LA, n->arg[0]->imm + n->imm))
		return (struct s390_address){ NONE, n->arg[0]->imm + n->imm, NONE };
	if (plain.sum) {
		at = rejit_s390_match_sum(e, plain.sum);
		at.offset += plain.offset;
		if (rejit_fits(e, LAY, at.offset))
			return at;
	}
	if (rejit_fits(e, LAY, plain.offset))
		return (struct s390_address){ plain.base, plain.offset, NONE };
	return (struct s390_address){ plain.base, 0, rejit_use_constant(e, plain.offset) };
}

/* For the formats that have no index. */
static struct s390_address match_base(struct rejit_emitter *e, struct ir_node *n)
{
	struct s390_address at = match_address(e, n);

	if (at.index != NONE)
		at.base = rejit_define(e, LAY, at.base, 0, at.index);
	return at;
}

static bool store_immediate(struct rejit_emitter *e, struct ir_node *n, struct s390_address at)
{
	static const enum s390_form rows[] = { MVIY, MVHHI, MVHI, MVGHI };
	enum s390_form row = rows[__ffs64(n->size)];
	u64 value = n->arg[1]->imm;
	s64 imm = n->size == 1 ? (u8)value : sign_extend64(value, 8 * n->size - 1);

	return ir_is_const(n->arg[1]) && at.index == NONE && rejit_fits(e, row, at.offset) &&
	       rejit_fits(e, LGHI, imm) && rejit_emit(e, row, at.base, at.offset, imm);
}

static void select_store(struct rejit_emitter *e, struct ir_node *n, struct s390_address at)
{
	static const enum s390_form rows[][4] = {
		{ STCY, STHY, STY, STG }, { STCY, STRVH, STRV, STRVG },
	};
	struct ir_node *value = n->arg[1];
	bool reversed = n->size == 2 ? value->op == IR_SWAP16 :
			value->op == IR_BSWAP && ir_width(value->type) == 8U * n->size;

	if (store_immediate(e, n, at))
		return;
	rejit_emit(e, rows[reversed][__ffs64(n->size)],
		   rejit_use(e, reversed ? value->arg[0] : value), at.base, at.offset, at.index);
}

u32 rejit_s390_select_access(struct rejit_emitter *e, struct ir_node *n)
{
	static const enum s390_form loads[][4] = {
		{ LLGC, LLGH, LLGF, LG }, { LGB, LGH, LLGF, LG },
	};
	struct s390_address at = match_address(e, n);

	if (n->type != IR_VOID)
		return rejit_define(e, loads[n->sign][__ffs64(n->size)], at.base, at.offset,
				    at.index);
	select_store(e, n, at);
	return REJIT_NO_REG;
}

static enum s390_form interlocked_row(const struct ir_node *n)
{
	bool wide = n->size == 8;

	switch (n->update) {
	case IR_ADD:
		return wide ? LAAG : LAA;
	case IR_AND:
		return wide ? LANG : LAN;
	case IR_OR:
		return wide ? LAOG : LAO;
	default:
		return wide ? LAXG : LAX;
	}
}

static u32 select_interlocked(struct rejit_emitter *e, struct ir_node *n, struct s390_address at)
{
	struct ir_node *operand = n->arg[1];
	u32 old;

	if (n->op == IR_UPDATE && n->update == IR_ADD && ir_is_const(operand) &&
	    rejit_immediate_fits(KIND(s8), ir_signed(operand))) {
		rejit_emit(e, n->size == 8 ? AGSI : ASI, at.base, at.offset, ir_signed(operand));
		return REJIT_NO_REG;
	}
	old = rejit_define(e, interlocked_row(n), rejit_use(e, operand), at.base, at.offset);
	/* Unlike compare and swap, these order only the accesses to their own operand. */
	if (n->op == IR_FETCH)
		rejit_emit_form(e, rejit_row(e, SERIALISE), NULL, 0);
	return old;
}

u32 rejit_s390_select_atomic(struct rejit_emitter *e, struct ir_node *n)
{
	struct s390_address at = match_base(e, n);
	u32 operand = rejit_use(e, n->arg[1]), old;

	if (n->op == IR_CMPXCHG) {
		old = rejit_define(e, n->size == 8 ? CSG : CSY, operand, rejit_use(e, n->arg[2]),
				   at.base, at.offset);
		return s390_clean_if(e, old, n->size == 4 && s390_is_clean(e, n->arg[1]));
	}
	if (n->update != IR_COPY && rejit_available(e, LAA))
		return select_interlocked(e, n, at);
	old = rejit_define(e, n->size == 8 ? ATOMIC64 : ATOMIC32, rejit_new_value(e), operand,
			   at.base, at.offset, n->update);
	return s390_clean_if(e, old, n->size == 4);
}

/* A compare and swap that fails loads the value to try with next. */
void rejit_s390_expand_atomic(struct rejit_emitter *e, const struct rejit_insn *insn)
{
	static const enum s390_form rows[] = {
		[IR_ADD] = AGR, [IR_AND] = NGR, [IR_OR] = OGR, [IR_XOR] = XGR,
	};
	u32 old = insn->op[0].reg, new = insn->op[1].reg, operand = insn->op[2].reg;
	bool wide = rejit_row_id(e, insn) == ATOMIC64;
	struct rejit_insn *retry = rejit_new_label(e->c);
	enum ir_op update = insn->op[5].imm;
	s64 offset = insn->op[4].imm;
	u32 base = insn->op[3].reg;

	rejit_emit(e, wide ? LG : LLGF, old, base, offset, NONE);
	rejit_splice(e->at, retry);
	if (update == IR_COPY) {
		new = operand;
	} else {
		rejit_emit(e, LGR, new, old);
		rejit_emit(e, rows[update], new, new, operand);
	}
	rejit_emit(e, wide ? CSG : CSY, old, old, new, base, offset);
	rejit_emit(e, BRC, REJIT_NE, rejit_label_arg(retry));
}
