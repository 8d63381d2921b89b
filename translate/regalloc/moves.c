// SPDX-License-Identifier: GPL-2.0
/* What is in each register during the walk, and the moves that change it. */
#include "translate/regalloc/regalloc.h"

enum scratch_use {
	SCRATCH_CYCLE,
	SCRATCH_BORROW,
};

static bool is_slot(u16 location)
{
	return location >= REJIT_FIRST_SLOT;
}

static u32 as_set(u16 location)
{
	return is_slot(location) ? 0 : ra_bit(location);
}

static void note_written(struct allocator *a, u16 location)
{
	a->e.f->used_registers |= as_set(location);
	a->usable |= as_set(location);
}

/* @reg must hold nothing. */
void ra_hold(struct allocator *a, u32 value, u8 reg)
{
	a->holder[reg] = value;
	a->values[value].reg = reg;
	a->occupied |= BIT(reg);
	note_written(a, reg);
}

void ra_vacate(struct allocator *a, u8 reg)
{
	if (a->occupied & ra_bit(reg)) {
		a->values[a->holder[reg]].reg = REJIT_NO_REG;
		a->occupied &= ~BIT(reg);
	}
}

static u16 take_slot(struct allocator *a, u32 start, u32 end)
{
	struct ir_function *f = a->e.f;
	u32 i = 0;

	while (i < f->nr_slots && a->slot_ends[i] > start)
		i++;
	rejit_work(f->c, i / 8);
	if (i == f->nr_slots) {
		if (!rejit_limit_frame(f, (i + 1) * f->c->target->word_size))
			return REJIT_FIRST_SLOT;
		f->nr_slots++;
	}
	a->slot_ends[i] = end;
	return REJIT_FIRST_SLOT + i;
}

u16 ra_slot(struct allocator *a, u32 value)
{
	struct ra_value *v = ra_bundle(a, value);

	if (v->slot == REJIT_NO_SLOT)
		v->slot = take_slot(a, v->ranges->start, v->end);
	return v->slot;
}

static u16 scratch_slot(struct allocator *a, enum scratch_use use)
{
	if (a->scratch_slots[use] == REJIT_NO_SLOT)
		a->scratch_slots[use] = take_slot(a, 0, U32_MAX);
	return a->scratch_slots[use];
}

static void emit(struct allocator *a, u16 to, u16 from, u32 constant)
{
	if (constant)
		rejit_emit_form(&a->e, &rejit_make_form, REJIT_ARGS(to, constant));
	else
		rejit_emit_form(&a->e, &rejit_move_form, REJIT_ARGS(to, from));
	note_written(a, to);
}

static struct ra_move move_of(struct allocator *a, u16 to, u32 value)
{
	if (a->values[value].reg != REJIT_NO_REG)
		return (struct ra_move){ to, a->values[value].reg };
	if (ra_is_constant(a, value))
		return (struct ra_move){ to, REJIT_NO_REG, value };
	return (struct ra_move){ to, ra_slot(a, value) };
}

/* Put @value into a register, from wherever is cheapest, without saying that it is there. */
void ra_copy(struct allocator *a, u8 to, u32 value)
{
	struct ra_move move = move_of(a, to, value);

	emit(a, to, move.from, move.constant);
}

/* The same, but it is then there and in no other. What was there is forgotten. */
void ra_relocate(struct allocator *a, u32 value, u8 to)
{
	ra_vacate(a, to);
	ra_copy(a, to, value);
	ra_vacate(a, a->values[value].reg);
	ra_hold(a, value, to);
}

void ra_store(struct allocator *a, u32 value)
{
	struct ra_value *v = &a->values[value];

	if (!v->in_slot)
		emit(a, ra_slot(a, value), v->reg, 0);
	v->in_slot = true;
}

void ra_add_move(struct allocator *a, u16 to, u32 value)
{
	if (to != a->values[value].reg &&
	    !(is_slot(to) && a->values[value].in_slot && ra_bundle(a, value)->slot == to))
		a->moves[a->nr_moves++] = move_of(a, to, value);
}

static bool is_read(const struct allocator *a, u16 location)
{
	u32 i;

	for (i = 0; i < a->nr_moves; i++) {
		if (a->moves[i].from == location)
			return true;
	}
	return false;
}

static u32 spare_registers(const struct allocator *a, u32 keep)
{
	u32 i;

	for (i = 0; i < a->nr_moves; i++)
		keep |= as_set(a->moves[i].from);
	return a->usable & ~keep;
}

/* Only a register can be stored; if none is spare, one steps aside for a moment. */
static void emit_through_register(struct allocator *a, struct ra_move move, u32 spare)
{
	u8 reg = ra_best(a, spare ?: a->usable);

	if (!spare)
		emit(a, scratch_slot(a, SCRATCH_BORROW), reg, 0);
	emit(a, reg, move.from, move.constant);
	emit(a, move.to, reg, 0);
	if (!spare)
		emit(a, reg, scratch_slot(a, SCRATCH_BORROW), 0);
}

static void perform(struct allocator *a, struct ra_move move, u32 keep)
{
	if (is_slot(move.to) && !as_set(move.from))
		emit_through_register(a, move, spare_registers(a, keep));
	else
		emit(a, move.to, move.from, move.constant);
}

/* Every pending move waits for another, so they form cycles. Set one source aside. */
static void break_cycle(struct allocator *a, u32 keep)
{
	u32 spare = spare_registers(a, keep);
	u16 aside = spare ? ra_best(a, spare) : scratch_slot(a, SCRATCH_CYCLE);

	perform(a, (struct ra_move){ aside, a->moves[0].from }, keep);
	a->moves[0].from = aside;
}

/* Emit the pending moves as if all at once. They harm no other register of @keep. */
void ra_emit_moves(struct allocator *a, u32 keep)
{
	u32 i, waiting;

	for (i = 0; i < a->nr_moves; i++)
		keep &= ~as_set(a->moves[i].to);
	while (a->nr_moves && rejit_work(a->e.c, a->nr_moves * a->nr_moves / 8)) {
		waiting = a->nr_moves;
		for (i = 0; i < a->nr_moves;) {
			struct ra_move move = a->moves[i];

			if (is_read(a, move.to)) {
				i++;
				continue;
			}
			a->moves[i] = a->moves[--a->nr_moves];
			perform(a, move, keep);
			keep |= as_set(move.to);
		}
		if (a->nr_moves == waiting)
			break_cycle(a, keep);
	}
	a->nr_moves = 0;
}
