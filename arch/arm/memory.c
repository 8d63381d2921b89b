// SPDX-License-Identifier: GPL-2.0
/* Loads, stores, barriers and atomics. */
#include "arch/arm/backend.h"

struct access_rows {
	enum arm_form with_offset;
	enum arm_form with_index;
};

static struct access_rows rows_for(const struct ir_node *n)
{
	static const struct access_rows stores[] = {
		{ STRB_I, STRB_R }, { STRH_I, STRH_R }, { STR_I, STR_R },
	};
	static const struct access_rows loads[][3] = {
		{ { LDRB_I, LDRB_R }, { LDRH_I, LDRH_R }, { LDR_I, LDR_R } },
		{ { LDRSB_I, LDRSB_R }, { LDRSH_I, LDRSH_R }, { LDR_I, LDR_R } },
	};

	return n->type == IR_VOID ? stores[n->size / 2] : loads[n->sign][n->size / 2];
}

static void emit_barrier(struct rejit_emitter *e)
{
	if (rejit_available(e, DMB))
		rejit_emit_form(e, rejit_row(e, DMB), NULL, 0);
	else
		rejit_emit(e, DMB_V6, rejit_use_constant(e, 0));
}

static void access_indexed(struct rejit_emitter *e, enum arm_form row, u32 data,
			   struct ir_node *sum)
{
	struct ir_node *base = sum->arg[0], *index = sum->arg[1];
	struct arm_operand scaled;

	if (base->op == IR_SHL)
		swap(base, index);
	scaled = rejit_arm_operand(e, index);
	if (!rejit_fits(e, row, scaled.shift))
		scaled = (struct arm_operand){ rejit_use(e, index), 0 };
	rejit_emit(e, row, data, rejit_use(e, base), scaled.value, scaled.shift);
}

u32 rejit_arm_select_access(struct rejit_emitter *e, struct ir_node *n)
{
	struct rejit_address at = rejit_match_address(e, n);
	struct access_rows rows = rows_for(n);
	u32 data = n->type == IR_VOID ? rejit_use(e, n->arg[1]) : rejit_new_value(e);

	if (n->op == IR_RELEASE)
		emit_barrier(e);
	if (at.sum && !at.offset)
		access_indexed(e, rows.with_index, data, at.sum);
	else if (rejit_fits(e, rows.with_offset, at.offset))
		rejit_emit(e, rows.with_offset, data, at.base, at.offset)->aligned = at.aligned;
	else
		rejit_emit(e, rows.with_index, data, at.base, rejit_use_constant(e, at.offset), 0);
	if (n->op == IR_ACQUIRE)
		emit_barrier(e);
	return data;
}

static u32 select_word_atomic(struct rejit_emitter *e, struct ir_node *n)
{
	u32 address = rejit_use(e, n->arg[0]), operand = rejit_use(e, n->arg[1]);
	u32 status = rejit_new_value(e);

	if (n->op == IR_CMPXCHG)
		return rejit_define(e, CMPXCHG32, status, address, operand,
				    rejit_use(e, n->arg[2]));
	return rejit_define(e, ATOMIC32, rejit_new_value(e), status, address, operand, n->update);
}

static u32 select_pair_atomic(struct rejit_emitter *e, struct ir_node *n)
{
	u32 low = rejit_use(e, n->arg[1]), high = rejit_use_half(e, n->arg[1], true);
	u32 address = rejit_use(e, n->arg[0]), status = rejit_new_value(e), new_low;

	n->value_high = rejit_new_value(e);
	if (n->op == IR_CMPXCHG) {
		new_low = rejit_use(e, n->arg[2]);
		return rejit_define(e, CMPXCHG64, n->value_high, status, address, low, high,
				    new_low, rejit_use_half(e, n->arg[2], true));
	}
	new_low = rejit_new_value(e);
	return rejit_define(e, ATOMIC64, n->value_high, new_low, rejit_new_value(e), status,
			    address, low, high, n->update);
}

u32 rejit_arm_select_atomic(struct rejit_emitter *e, struct ir_node *n)
{
	u32 old;

	if (n->op != IR_UPDATE)
		emit_barrier(e);
	old = n->size == 8 ? select_pair_atomic(e, n) : select_word_atomic(e, n);
	if (n->op != IR_UPDATE)
		emit_barrier(e);
	return old;
}

/* The registers of an exclusive loop. Each array has one word or two, the low first. */
struct exclusive {
	unsigned int words;
	u32 old[2];
	u32 new[2];
	u32 operand[2];
	u32 status;
	u32 address;
};

static void compute_update(struct rejit_emitter *e, const struct exclusive *x, enum ir_op update)
{
	static const enum arm_form rows[] = {
		[IR_ADD] = ADD_R, [IR_AND] = AND_R, [IR_OR] = ORR_R, [IR_XOR] = EOR_R,
	};
	enum arm_form row = rows[update];
	unsigned int i;

	for (i = 0; i < x->words; i++) {
		if (update == IR_ADD && x->words == 2)
			row = i ? ADC_R : ADDS_R;
		if (update == IR_COPY)
			rejit_emit(e, MOV_R, x->new[i], x->operand[i]);
		else
			rejit_emit(e, row, x->new[i], x->old[i], x->operand[i], 0);
	}
}

static void leave_unless_expected(struct rejit_emitter *e, const struct exclusive *x,
				  struct rejit_insn *done)
{
	rejit_emit(e, CMP_R, x->old[0], x->operand[0], 0);
	if (x->words == 2)
		rejit_emit(e, CMPCC_R, x->old[1], x->operand[1], REJIT_EQ);
	rejit_emit(e, BCC, REJIT_NE, rejit_label_arg(done));
}

static const union rejit_operand *read_words(u32 *regs, const union rejit_operand *op,
					     unsigned int words)
{
	while (words--)
		*regs++ = op++->reg;
	return op;
}

/* This comes after allocation, since a spill inside the loop could clear the monitor. */
void rejit_arm_expand_atomic(struct rejit_emitter *e, const struct rejit_insn *insn)
{
	enum arm_form row = rejit_row_id(e, insn);
	bool compares = row == CMPXCHG32 || row == CMPXCHG64;
	struct exclusive x = { .words = row == ATOMIC64 || row == CMPXCHG64 ? 2 : 1 };
	struct rejit_insn *retry = rejit_new_label(e->c), *done = rejit_new_label(e->c);
	const union rejit_operand *op = read_words(x.old, insn->op, x.words);

	if (!compares)
		op = read_words(x.new, op, x.words);
	x.status = op++->reg;
	x.address = op++->reg;
	op = read_words(x.operand, op, x.words);
	if (compares)
		read_words(x.new, op, x.words);

	rejit_splice(e->at, retry);
	if (x.words == 2)
		rejit_emit(e, LDREXD, x.old[0], x.old[1], x.address);
	else
		rejit_emit(e, LDREX, x.old[0], x.address);
	if (compares)
		leave_unless_expected(e, &x, done);
	else
		compute_update(e, &x, op->imm);
	if (x.words == 2)
		rejit_emit(e, STREXD, x.status, x.new[0], x.new[1], x.address);
	else
		rejit_emit(e, STREX, x.status, x.new[0], x.address);
	rejit_emit(e, CMP_I, x.status, 0);
	rejit_emit(e, BCC, REJIT_NE, rejit_label_arg(retry));
	rejit_splice(e->at, done);
}
