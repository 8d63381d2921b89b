/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The register allocator, which knows a target only by its tables. It plans
 * first, for the whole function, and then walks each block:
 *
 *  liveness.c  finds where each value is live;
 *  coalesce.c  joins the values that a phi or a tie wants in one place into bundles;
 *  colour.c    gives the bundles that are most worth it a register, their colour;
 *  allocate.c  gives every operand a register, and the rest what is left over;
 *  edges.c     says where values are when a block starts, and gets them there;
 *  moves.c     moves, spills and reloads them.
 *
 * The plan is only advice. The walk gives correct code whatever the colours are.
 *
 * A position is a gap between instructions; a block of n has n + 1 gaps. An
 * instruction's offset is the gap before it, where its inputs are live. Its
 * outputs are live in the next one.
 */
#ifndef REJIT_REGALLOC_H
#define REJIT_REGALLOC_H

#include "translate/machine/machine.h"

void rejit_pass_allocate(struct ir_function *f);

#define RA_MAX_REGISTERS	32

/* The positions from @start to before @end. Lists of these are sorted. */
struct ra_range {
	struct ra_range *next;
	u32 start;
	u32 end;
};

/**
 * struct ra_value - what the allocator knows of a value
 * @ranges: where the bundle is live
 * @leader: the value that speaks for its bundle, perhaps at one more remove
 * @nr_ranges: the length of @ranges
 * @end: of the last of them
 * @weight: the instructions that keeping the bundle in memory would add
 * @allowed: the registers that suit all its operands and survive all that it spans
 * @affinity: a value that dies where this is defined, whose register makes a short form
 * @link: in a queue; while scanning, the index in the live set
 * @slot: the bundle's location in memory, or %REJIT_NO_SLOT
 * @hint: the register that its most frequent fixed operand names
 * @hint_rank: the logarithm of that frequency
 * @colour: the bundle's register, or %REJIT_NO_REG
 * @admitted: there is space for the bundle in registers, in all of its ranges
 * @reg: during the walk, the register that holds this value, or %REJIT_NO_REG
 * @in_slot: during the walk, the slot holds it
 */
struct ra_value {
	struct ra_range *ranges;
	u32 leader;
	u32 nr_ranges;
	u32 end;
	u32 weight;
	u32 allowed;
	u32 affinity;
	u32 link;
	u16 slot;
	u8 hint;
	u8 hint_rank;
	u8 colour;
	bool admitted;
	u8 reg;
	bool in_slot;
};

/* The values that are live when a block starts, less its phis. */
struct ra_live {
	u32 *values;
	u32 count;
};

/* One of several copies that happen at once. @from is a location, or else @constant is set. */
struct ra_move {
	u16 to;
	u16 from;
	u32 constant;
};

/**
 * struct allocator - one function's allocation
 * @e: where the walk inserts
 * @values: by number
 * @live_in: by block index
 * @nr_positions: in the function
 * @busy: by position, the registers that are some live bundle's colour
 * @all: the registers that may be allocated
 * @usable: those of them that cost no further saving in the prologue
 * @position: of the walk
 * @holder: the value in each register
 * @occupied: the registers that hold one
 * @locked: those that the current instruction needs
 * @moves: the pending parallel move
 * @nr_moves: its length
 * @max_live: the most values that are live at any block's start or end
 * @slot_ends: for each slot, the position from which it is free
 * @scratch_slots: for breaking a cycle, and for borrowing a register
 */
struct allocator {
	struct rejit_emitter e;
	struct ra_value *values;
	struct ra_live *live_in;
	u32 nr_positions;
	u32 *busy;
	u32 all;
	u32 usable;

	u32 position;
	u32 holder[RA_MAX_REGISTERS];
	u32 occupied;
	u32 locked;
	struct ra_move *moves;
	u32 nr_moves;
	u32 max_live;
	u32 *slot_ends;
	u16 scratch_slots[2];
};

#define ra_for_each_register(reg, rest, set) \
	for (rest = (set); rest && (reg = __ffs64(rest), true); rest &= rest - 1)

/* Constants and frame addresses are made anew, rather than spilled or kept live. */
static inline bool ra_is_constant(const struct allocator *a, u32 value)
{
	return a->e.f->values[value].kind != REJIT_COMPUTED;
}

/* Once ra_form_bundles() has run. */
static inline struct ra_value *ra_bundle(const struct allocator *a, u32 value)
{
	return &a->values[a->values[value].leader];
}

/* A register as a set; the empty one for %REJIT_NO_REG. */
static inline u32 ra_bit(unsigned int reg)
{
	return lower_32_bits(BIT_ULL(reg));
}

/* The first of @set, which is not empty, in the target's order. */
static inline u8 ra_best(const struct allocator *a, u32 set)
{
	const u8 *reg = a->e.c->target->abi.order;

	while (!(set & BIT(*reg)))
		reg++;
	return *reg;
}

/* Those of @set that are in @preferred, unless there are none. */
static inline u32 ra_prefer(u32 set, u32 preferred)
{
	return set & preferred ?: set;
}

void ra_find_live_ranges(struct allocator *a);
void ra_form_bundles(struct allocator *a);
void ra_colour_bundles(struct allocator *a);

/* edges.c */
void ra_enter_block(struct allocator *a);
void ra_settle(struct allocator *a);
void ra_leave_block(struct allocator *a);

/* moves.c */
void ra_hold(struct allocator *a, u32 value, u8 reg);
void ra_vacate(struct allocator *a, u8 reg);
u16 ra_slot(struct allocator *a, u32 value);
void ra_copy(struct allocator *a, u8 to, u32 value);
void ra_store(struct allocator *a, u32 value);
void ra_relocate(struct allocator *a, u32 value, u8 to);
void ra_add_move(struct allocator *a, u16 to, u32 value);
void ra_emit_moves(struct allocator *a, u32 keep);

/* A copy of a constant that got no colour is forgotten in favour of the constant. */
static inline u32 ra_original(const struct allocator *a, u32 value)
{
	const struct rejit_value *v = &a->e.f->values[value];

	if (v->kind == REJIT_COMPUTED && v->def && v->def->form == &rejit_copy_form &&
	    ra_bundle(a, value)->colour == REJIT_NO_REG && ra_is_constant(a, v->def->op[1].value))
		return v->def->op[1].value;
	return value;
}

#endif /* REJIT_REGALLOC_H */
