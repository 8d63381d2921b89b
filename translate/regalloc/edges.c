// SPDX-License-Identifier: GPL-2.0
/*
 * Where values are when a block starts. After a branch, they stay as they were.
 * At a merge, each is in its colour or else in its slot; whatever else all the
 * predecessors happen to agree on is kept too.
 *
 * The list of places has the phis first, then the live values, then constants.
 */
#include "translate/regalloc/regalloc.h"

void ra_enter_block(struct allocator *a)
{
	const struct rejit_places *entry = a->e.block->entry;
	u32 i, rest;

	ra_for_each_register(i, rest, a->occupied)
		ra_vacate(a, i);
	for (i = 0; entry && i < entry->count; i++) {
		const struct rejit_place *place = &entry->place[i];

		if (place->reg != REJIT_NO_REG)
			ra_hold(a, place->value, place->reg);
		a->values[place->value].in_slot = place->slot != REJIT_NO_SLOT;
	}
}

/* Before a branch, do once what both of its sides would otherwise do later. */
void ra_settle(struct allocator *a)
{
	u32 i, j, rest, both = a->occupied;

	for (i = 0; i < 2; i++) {
		const struct ra_live *in = &a->live_in[a->e.block->succ[i]->index];
		u32 live = 0;

		for (j = 0; j < in->count; j++)
			live |= ra_bit(a->values[in->values[j]].reg);
		both &= live;
	}
	ra_for_each_register(i, rest, both) {
		u32 value = a->holder[i];
		u8 colour = ra_bundle(a, value)->colour;

		if (colour == REJIT_NO_REG)
			ra_store(a, value);
		else if (!(a->occupied & BIT(colour)) || ra_is_constant(a, a->holder[colour]))
			ra_relocate(a, value, colour);
	}
}

static struct rejit_place current_place(struct allocator *a, u32 value)
{
	const struct ra_value *v = &a->values[value];
	u16 slot = v->in_slot ? ra_slot(a, value) : REJIT_NO_SLOT;

	return (struct rejit_place){ value, slot, v->reg };
}

/* A guess from the first predecessor: in its colour or slot, and where it is now. */
static struct rejit_place merged_place(struct allocator *a, u32 value, bool is_phi)
{
	struct rejit_place place = current_place(a, value);
	u8 colour = ra_bundle(a, value)->colour;

	if (is_phi)
		place = (struct rejit_place){ value, REJIT_NO_SLOT, REJIT_NO_REG };
	if (colour != REJIT_NO_REG)
		place.reg = colour;
	else
		place.slot = ra_slot(a, value);
	return place;
}

static struct rejit_places *describe(struct allocator *a, struct ir_block *b)
{
	const struct ra_live *in = &a->live_in[b->index];
	u32 i, rest, constants = 0, count = in->count;
	struct rejit_places *places;
	struct rejit_place *next;
	struct rejit_phi *phi;

	ra_for_each_register(i, rest, a->occupied)
		constants |= ra_is_constant(a, a->holder[i]) ? BIT(i) : 0;
	for (phi = b->phis; phi; phi = phi->next)
		count++;
	places = rejit_alloc(a->e.c, REJIT_POOL_FUNCTION, 1,
			     sizeof(*places) + (count + hweight32(constants)) * sizeof(*next));
	if (!places)
		return NULL;

	next = places->place;
	for (phi = b->phis; phi; phi = phi->next)
		*next++ = merged_place(a, phi->value, true);
	for (i = 0; i < in->count; i++) {
		u32 value = in->values[i];

		if (ra_original(a, value) == value)
			*next++ = b->nr_preds > 1 ? merged_place(a, value, false) :
						    current_place(a, value);
	}
	places->count = next - places->place;
	ra_for_each_register(i, rest, constants)
		places->place[places->count++] = current_place(a, a->holder[i]);
	return places;
}

/*
 * Give up each place beyond the necessary that this edge does not offer for free.
 * A loop's header is walked before its last edge is known, so it keeps only what
 * nothing in the loop can undo, a slot. Return the registers that remain.
 */
static u32 agree(struct allocator *a, struct ir_block *b)
{
	struct rejit_place *place, *end = b->entry->place + b->entry->count;
	u32 colours = 0, kept = 0;

	for (place = b->entry->place; place < end; place++)
		colours |= ra_bit(ra_bundle(a, place->value)->colour);
	for (place = b->entry->place; place < end; place++) {
		const struct ra_value *v = &a->values[place->value];

		if (ra_bundle(a, place->value)->colour != REJIT_NO_REG) {
			if (!v->in_slot && b->index > a->e.block->index)
				place->slot = REJIT_NO_SLOT;
		} else if (b->is_header || place->reg != v->reg || colours & ra_bit(place->reg)) {
			place->reg = REJIT_NO_REG;
		}
		kept |= ra_bit(place->reg);
	}
	return kept;
}

static void move_into_place(struct allocator *a, struct ir_block *b, u32 edge)
{
	struct rejit_phi *phi = b->phis;
	u32 i, keep = agree(a, b);

	for (i = 0; i < b->entry->count; i++) {
		const struct rejit_place *place = &b->entry->place[i];
		u32 source = place->value;

		if (phi) {
			source = phi->args[edge];
			phi = phi->next;
		}
		if (place->reg != REJIT_NO_REG)
			ra_add_move(a, place->reg, source);
		if (place->slot != REJIT_NO_SLOT)
			ra_add_move(a, place->slot, source);
	}
	ra_emit_moves(a, keep);
}

void ra_leave_block(struct allocator *a)
{
	struct ir_block *b = a->e.block;
	u32 i;

	a->e.at = b->label;
	for (i = 0; i < b->nr_succs; i++) {
		struct ir_block *next = b->succ[i];

		if (!next->entry)
			next->entry = describe(a, next);
		if (next->entry && rejit_work(a->e.c, next->entry->count) && next->nr_preds > 1)
			move_into_place(a, next, b->slot[i]);
	}
}
