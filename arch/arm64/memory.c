// SPDX-License-Identifier: GPL-2.0
/* Instruction selection for plain loads and stores. */
#include "arch/arm64/backend.h"

/* The sign is always extended through the X register, which is what BPF asks for. */
static bool extends_sign(const struct ir_node *load)
{
	if (load->size == 4)
		return load->uses == 1 && load->next->op == IR_SEXT && load->next->arg[0] == load;
	return load->size < 4 && load->sign;
}

bool rejit_arm64_is_signed_load(struct rejit_emitter *e, u32 value)
{
	const struct rejit_value *v = &e->f->values[value];

	return rejit_is_virtual(value) && v->kind == REJIT_COMPUTED && v->def &&
	       rejit_row_id(e, v->def) >= LDRSB_I && rejit_row_id(e, v->def) <= LDRSW_E;
}

/* The first of the rows for the modes of addressing. */
static enum a64_form first_row(const struct ir_node *n)
{
	static const enum a64_form stores[] = { STRB_I, STRH_I, STRW_I, STRX_I };
	static const enum a64_form loads[] = { LDRB_I, LDRH_I, LDRW_I, LDRX_I };
	static const enum a64_form signed_loads[] = { LDRSB_I, LDRSH_I, LDRSW_I };

	if (n->op == IR_STORE)
		return stores[__ffs64(n->size)];
	return extends_sign(n) ? signed_loads[__ffs64(n->size)] : loads[__ffs64(n->size)];
}

/* A constant is cut to the size of the store, which makes it cheaper. */
static u32 stored_value(struct rejit_emitter *e, struct ir_node *store)
{
	struct ir_node *value = store->arg[1];

	if (ir_is_const(value))
		value = ir_const(e->f, value->type, value->imm & ir_low_bits(8 * store->size));
	return store->size == 8 ? use_or_zero(e, value) : use_word(e, value);
}

static bool is_scaled(struct rejit_emitter *e, enum a64_form row, const struct ir_node *index)
{
	return ir_is_imm(index, IR_SHL) && rejit_fits(e, row + A64_INDEXED, index->arg[1]->imm);
}

static void access_indexed(struct rejit_emitter *e, enum a64_form row, u32 data,
			   struct ir_node *sum)
{
	struct ir_node *base = sum->arg[0], *index = sum->arg[1];
	enum a64_mode mode = A64_INDEXED;
	unsigned int scale = 0;

	if (is_scaled(e, row, base) || (base->op == IR_ZEXT && !is_scaled(e, row, index)))
		swap(base, index);
	if (is_scaled(e, row, index)) {
		scale = index->arg[1]->imm;
		index = index->arg[0];
	}
	if (index->op == IR_ZEXT && !rejit_zero_extended(e, rejit_use(e, index->arg[0]))) {
		mode = A64_WORD_INDEXED;
		index = index->arg[0];
	}
	rejit_emit(e, row + (unsigned int)mode, data, rejit_use(e, base), rejit_use(e, index),
		   scale);
}

/* A lone word near the code, such as an entry check, needs no register for its address. */
static bool loads_near_word(struct rejit_emitter *e, const struct ir_node *n)
{
	const struct ir_node *base = n->arg[0];

	return first_row(n) == LDRW_I && ir_is_const(base) && base->uses == 1 && !e->block->loop &&
	       rejit_arm64_is_near_word(e, base->imm + n->imm);
}

u32 rejit_arm64_select_access(struct rejit_emitter *e, struct ir_node *n)
{
	enum a64_form row = first_row(n);
	struct rejit_address at;
	u32 data;

	if (loads_near_word(e, n))
		return rejit_define(e, LOAD_NEAR, n->arg[0]->imm + n->imm);

	at = rejit_match_address(e, n);
	data = n->op == IR_STORE ? stored_value(e, n) : rejit_new_value(e);
	if (at.sum && !at.offset)
		access_indexed(e, row, data, at.sum);
	else if (rejit_fits(e, row + A64_SCALED, at.offset))
		rejit_emit(e, row + A64_SCALED, data, at.base, at.offset);
	else if (rejit_fits(e, row + A64_UNSCALED, at.offset))
		rejit_emit(e, row + A64_UNSCALED, data, at.base, at.offset);
	else
		rejit_emit(e, row + A64_INDEXED, data, at.base,
			   rejit_use_constant(e, at.offset), 0);
	return data;
}
