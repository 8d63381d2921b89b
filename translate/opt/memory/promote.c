// SPDX-License-Identifier: GPL-2.0
/*
 * Private stack into variables. Each piece of a slot that no helper or pointer reaches
 * becomes a variable, which is zero until it is written. A store that nothing can read
 * goes. The slots that must stay in memory are packed against the frame's top, unless
 * an address in the frame has escaped.
 */
#include "translate/opt/memory/memory.h"

/* Building SSA takes a walk over the function for each 64 variables. */
#define MAX_VARIABLES	512
/* A slot that is live across more edges than this is long-lived. */
#define LONG_LIFE	192

/* The piece of a loaded slot that holds the byte at @offset. */
static struct ir_range piece_at(const struct ir_slot *slot, s32 offset)
{
	struct ir_range piece = { .offset = offset, .size = 1 };

	while (slot->joined & ir_slot_mask(piece.offset, 1))
		piece.offset--;
	while (slot->joined & ir_slot_mask(piece.offset, 1) << piece.size)
		piece.size++;
	return piece;
}

/* The first byte of each piece that becomes a variable. */
static u8 promoted_pieces(const struct ir_slot *slot)
{
	return slot->loaded & ~slot->joined & ~slot->pinned;
}

static u32 variable_of(const struct ir_slot *slot, const struct ir_range *piece)
{
	return slot->variable +
	       hweight32(promoted_pieces(slot) & (ir_slot_mask(piece->offset, 1) - 1));
}

/* A piece is all in memory or all in a variable. */
static void pin_whole_pieces(struct ir_slot *slot)
{
	u8 before;

	do {
		before = slot->pinned;
		slot->pinned |= (before << 1 & slot->joined) | (before & slot->joined) >> 1;
	} while (slot->pinned != before);
}

/*
 * A variable may need a phi's argument and a move on each edge that it is live across.
 * That is no loss while it has a register. If too many live long for that, they all stay.
 */
static void pin_long_lived(struct ir_function *f, struct ir_area *area, struct ir_slot *slots)
{
	struct ir_slot *slot, *end = slots + area->depth / IR_SLOT_SIZE;
	u32 words = 0;

	for (slot = slots; slot < end; slot++)
		if (slot->last - slot->first > LONG_LIFE)
			words += DIV_ROUND_UP(hweight32(slot->loaded & ~slot->pinned),
					      f->c->target->word_size);
	for (slot = slots; slot < end && words > f->c->target->abi.nr_registers; slot++)
		if (slot->last - slot->first > LONG_LIFE)
			slot->pinned |= slot->loaded;
}

/* Number an area's variables from @variable on, and return the next free number. */
static u32 plan_area(struct ir_area *area, struct ir_slot *slots, u32 variable)
{
	struct ir_slot *slot, *end = slots + area->depth / IR_SLOT_SIZE;
	u32 freed = 0, depth = 0;

	for (slot = slots; slot < end; slot++) {
		if (variable + IR_SLOT_SIZE > MAX_VARIABLES)
			slot->pinned |= slot->loaded;
		pin_whole_pieces(slot);
		slot->variable = variable;
		slot->moved = freed;
		variable += hweight32(promoted_pieces(slot));
		if (slot->pinned)
			depth = (slot + 1 - slots) * IR_SLOT_SIZE - freed;
		else if (!area->escaped)
			freed += IR_SLOT_SIZE;
	}
	area->depth = depth;
	return variable;
}

static struct ir_node *get_piece(struct ir_function *f, const struct ir_slot *slot,
				 const struct ir_range *piece)
{
	struct ir_node *value = ir_get(f, ir_type_of_size(piece->size), variable_of(slot, piece));

	ir_bound(value, ir_low_bits(8 * piece->size), U64_MAX);
	return value;
}

/* What @piece holds once @value is stored to @range, which is a part of it. */
static struct ir_node *insert(struct ir_function *f, const struct ir_slot *slot,
			      const struct ir_range *piece, const struct ir_range *range,
			      struct ir_node *value)
{
	unsigned int shift = ir_shift_within(f, piece, range->offset, range->size);
	struct ir_node *rest = get_piece(f, slot, piece);

	rest = ir_binary_imm(f, IR_AND, rest, ~(ir_low_bits(8 * range->size) << shift));
	value = ir_convert(f, rest->type, ir_extract(f, value, 0, range->size));
	return ir_binary(f, IR_OR, rest, ir_binary_imm(f, IR_SHL, value, shift));
}

static void set_pieces(struct ir_function *f, const struct ir_slot *slot,
		       const struct ir_range *range, struct ir_node *stored)
{
	struct ir_range piece;
	struct ir_node *value;
	s32 at;

	for (at = range->offset; at < range->offset + range->size; at = piece.offset + piece.size) {
		piece = piece_at(slot, at);
		if (!(promoted_pieces(slot) & ir_slot_mask(piece.offset, 1)))
			continue;
		if (piece.size > range->size)
			value = insert(f, slot, &piece, range, stored);
		else
			value = ir_extract(f, stored, ir_shift_within(f, range, at, piece.size),
					   piece.size);
		ir_set(f, variable_of(slot, &piece), value);
	}
}

static void rewrite_access(struct ir_function *f, struct ir_slot *slots, struct ir_node *n)
{
	struct ir_range range = ir_range_of(n), piece;
	struct ir_slot *slot = ir_slot_at(slots, range.offset);

	ir_seek(f, n);
	if (n->op == IR_STORE && !(range.offset & (range.size - 1)))
		set_pieces(f, slot, &range, ir_resolve(n->arg[1]));

	if (slot->pinned & ir_slot_mask(range.offset, range.size)) {
		range.offset += slot->moved;
		n->imm = ir_is_access(n) ? range.offset : 0;
		ir_set_arg(n, 0, ir_frame(f, f->word, range.area, range.offset - n->imm));
	} else if (n->op == IR_STORE) {
		ir_delete(f, n);
	} else {
		piece = piece_at(slot, range.offset);
		ir_replace_load(f, n, get_piece(f, slot, &piece), &piece);
	}
}

static bool is_planned(struct ir_slot **slots, const struct ir_node *n)
{
	return n->op == IR_FRAME && slots[n->frame.area];
}

static void rewrite_call(struct ir_function *f, struct ir_slot **slots, struct ir_node *n)
{
	u32 i;

	for (i = 0; i < n->nr_args; i++) {
		struct ir_node *arg = n->arg[i];
		s32 offset = arg->frame.offset;

		if (!is_planned(slots, arg))
			continue;
		offset += ir_slot_at(slots[arg->frame.area], offset)->moved;
		ir_set_arg(n, i, ir_frame(f, arg->type, arg->frame.area, offset));
	}
}

static void rewrite_block(struct ir_function *f, struct ir_slot **slots, struct ir_block *b)
{
	struct ir_node *n;

	for (n = b->first; n && rejit_work(f->c, 1); n = n->next) {
		if (n->op == IR_CALL)
			rewrite_call(f, slots, n);
		else if (ir_has(n, IR_MEMORY) && is_planned(slots, n->arg[0]))
			rewrite_access(f, slots[n->arg[0]->frame.area], n);
	}
}

void rejit_pass_promote(struct ir_function *f)
{
	struct ir_slot **slots = ir_find_escapes(f);
	bool any_private = false;
	u32 nr_variables = 0, i;
	struct ir_block *b;

	for (i = 0; slots && i < f->nr_areas; i++) {
		if (slots[i]) {
			pin_long_lived(f, &f->areas[i], slots[i]);
			nr_variables = plan_area(&f->areas[i], slots[i], nr_variables);
			any_private = true;
		}
	}
	if (!any_private)
		return;
	ir_for_each_block(b, f)
		rewrite_block(f, slots, b);
	if (nr_variables)
		rejit_pass_ssa(f);
	else
		rejit_pass_sweep(f);
}
