// SPDX-License-Identifier: GPL-2.0
/*
 * Escape analysis. An address in a frame may be that of an access, or an argument whose
 * extent the helper table gives. On the way there it may be chosen among other pointers,
 * added to, compared, and spilled to a frame; the bytes that it can then reach stay in
 * memory. Any other use lets the whole frame escape.
 *
 * This relies on the verifier for two things: no access leaves its frame, and only a load of
 * a whole slot gives back a pointer that was spilled there.
 */
#include "translate/opt/memory/memory.h"

/* What a spilled pointer or a loop brings is seen in the next round. */
#define MAX_ROUNDS	5
/* An offset from here up stands for any larger one too. */
#define UNBOUNDED	0x1000000

/**
 * struct analysis - the state of ir_find_escapes()
 * @f: the function; the mark of each node is its place in program order
 * @slots: of each area; NULL until it is used
 * @lost: for each area, whether all of it has escaped
 * @targets: of each node, by its mark
 * @nr_spills: how many slots have had a pointer spilled to them. Each of those has a bit in
 * @spilled: the slots that may hold a pointer at the node in hand,
 * @spilled_after: and at the end of each block
 * @round: counted from 0
 * @changed: another round is needed
 */
struct analysis {
	struct ir_function *f;
	struct ir_slot **slots;
	bool *lost;
	struct ir_target *targets;
	u32 nr_spills;
	u64 spilled;
	u64 *spilled_after;
	u32 round;
	bool changed;
};

static bool is_inside(const struct ir_area *area, s64 offset, u32 size)
{
	return offset < 0 && offset >= -(s64)area->depth && size <= -offset;
}

/* Those of the bytes from @start up to @end that lie in @area must be in memory. */
static void pin(struct analysis *a, u32 area, s64 start, s64 end)
{
	s64 at = max(start, -(s64)a->f->areas[area].depth);

	for (; at < min_t(s64, end, 0); at++) {
		ir_slot_at(a->slots[area], at)->pinned |= ir_slot_mask(at, 1);
		a->f->c->work += !(at % IR_SLOT_SIZE);
	}
}

static bool note_access(struct analysis *a, const struct ir_node *n)
{
	struct ir_range range = ir_range_of(n);
	u8 mask = ir_slot_mask(range.offset, range.size);
	struct ir_slot *slot;

	if (!is_inside(&a->f->areas[range.area], range.offset, range.size))
		return false;
	slot = ir_slot_at(a->slots[range.area], range.offset);
	slot->first = slot->first ?: n->block->mark;
	slot->last = n->block->mark;
	if (!ir_is_access(n) || range.offset & (range.size - 1)) {
		pin(a, range.area, range.offset, range.offset + range.size);
	} else if (n->op == IR_LOAD) {
		slot->loaded |= mask;
		slot->joined |= mask & mask << 1;
	}
	return true;
}

/* The most bytes that a helper may touch through its argument @index; U64_MAX if unknown. */
u64 ir_extent_of(const struct ir_function *f, const struct ir_node *call, u32 index)
{
	enum rejit_extent extent = call->helper->args[index].extent;
	const struct rejit_map *map;

	if (extent == REJIT_EXTENT_NEXT_ARG)
		return index + 1 < call->helper->nr_args ?
		       ir_call_argument(f, call, index + 1)->max : U64_MAX;
	if (extent == REJIT_EXTENT_U32)
		return sizeof(u32);
	map = ir_shape_of(f, call);
	if (!map)
		return U64_MAX;
	return extent == REJIT_EXTENT_KEY ? map->key_size : map->value_size;
}

/* Pin what a helper may touch through its argument word @word, unless it may do more than that. */
static bool note_argument(struct analysis *a, const struct ir_node *call, u32 word,
			  struct ir_target to)
{
	const struct rejit_helper *helper = call->helper;
	u32 index = 0, size;

	while (index < helper->nr_args && ir_first_word(a->f, helper, index) != word)
		index++;
	if (index == helper->nr_args || (helper->args[index].access != REJIT_ACCESS_READ &&
					 helper->args[index].access != REJIT_ACCESS_WRITE))
		return false;
	size = min_t(u64, ir_extent_of(a->f, call, index), UNBOUNDED) ?: 1;
	pin(a, to.area, to.low, (s64)to.high + size);
	return call->arg[word]->op != IR_FRAME || is_inside(&a->f->areas[to.area], to.low, 1);
}

/* Let @into point wherever @more does too. One target has one area, so a second is given up. */
static void widen(struct analysis *a, struct ir_target *into, struct ir_target more)
{
	struct ir_target old = *into;

	if (!old.exists || a->lost[old.area]) {
		*into = more;
		a->changed = true;
	} else if (old.area != more.area) {
		a->lost[more.area] = true;
	} else {
		into->low = min(old.low, more.low);
		/* What grows in a later round is likely to be stepped by a loop. */
		if (more.high > old.high)
			into->high = a->round ? UNBOUNDED : more.high;
		a->changed |= into->low != old.low || into->high != old.high;
	}
}

/* The sum @n has @to for its argument @index. Returns false if it could point anywhere. */
static bool note_sum(struct analysis *a, const struct ir_node *n, u32 index, struct ir_target to)
{
	const struct ir_node *addend = n->arg[!index];
	s64 least = ir_is_const(addend) ? ir_signed(addend) : 0;
	s64 most = ir_is_const(addend) ? least : min_t(u64, addend->max, 2 * UNBOUNDED);

	if (least <= -UNBOUNDED || least >= UNBOUNDED ||
	    (!ir_is_const(addend) && addend->max > ir_ones(n->type) / 2))
		return false;
	to.low += least;
	to.high = to.high == UNBOUNDED ? UNBOUNDED : min_t(s64, to.high + most, UNBOUNDED);
	widen(a, &a->targets[n->mark], to);
	return abs(to.low) < UNBOUNDED;
}

/* The slot that the access @n fills, if it is plainly one of a frame that has not escaped. */
static struct ir_slot *whole_slot(struct analysis *a, const struct ir_node *n)
{
	struct ir_range range = ir_range_of(n);

	if (range.base || a->lost[range.area] || range.size != IR_SLOT_SIZE ||
	    range.offset % IR_SLOT_SIZE)
		return NULL;
	return ir_slot_at(a->slots[range.area], range.offset);
}

static bool note_spill(struct analysis *a, struct ir_slot *slot, struct ir_target to)
{
	if (!slot || (!slot->spill_bit && a->nr_spills == 64))
		return false;
	slot->spill_bit = slot->spill_bit ?: BIT_ULL(a->nr_spills++);
	a->spilled |= slot->spill_bit;
	widen(a, &slot->holds, to);
	return true;
}

/* For a use that is neither an access nor a call. Returns whether it can be followed. */
static bool note_flow(struct analysis *a, const struct ir_node *n, u32 index, struct ir_target to)
{
	/* The frame keeps its layout from here on, and an address must stay within it. */
	a->f->areas[to.area].escaped = true;
	if (n->arg[index]->op == IR_FRAME)
		pin(a, to.area, to.low, to.low + 1);

	switch (n->op) {
	case IR_SELECT:
	case IR_BRANCH:
		if (index < 2)
			return true;
		fallthrough;
	case IR_PHI:
	case IR_ZEXT:
	case IR_TRUNC:
		widen(a, &a->targets[n->mark], to);
		return true;
	case IR_ADD:
		return note_sum(a, n, index, to);
	case IR_STORE:
		return note_spill(a, whole_slot(a, n), to);
	default:
		return false;
	}
}

/* Argument @index of @n may point @to a frame. Returns false if all of that escapes. */
static bool note_use(struct analysis *a, const struct ir_node *n, u32 index, struct ir_target to)
{
	struct ir_slot *slot;

	if (n->op == IR_CALL)
		return note_argument(a, n, index, to);
	if (index || !ir_has(n, IR_MEMORY))
		return note_flow(a, n, index, to);
	if (n->arg[0]->op != IR_FRAME) {
		pin(a, to.area, to.low + (s64)n->imm, to.high + (s64)n->imm + n->size);
		return true;
	}
	if (!note_access(a, n))
		return false;
	slot = whole_slot(a, n);
	if (slot && n->op == IR_STORE)
		a->spilled &= ~slot->spill_bit;
	else if (slot && a->spilled & slot->spill_bit && !a->lost[slot->holds.area])
		widen(a, &a->targets[n->mark], slot->holds);
	return true;
}

static struct ir_target target_of(struct analysis *a, const struct ir_node *n)
{
	u32 area = n->frame.area;

	if (n->op != IR_FRAME)
		return n->block ? a->targets[n->mark] : (struct ir_target){};
	if (!a->slots[area])
		a->slots[area] = rejit_new(a->f->c, PASS, struct ir_slot,
					   a->f->areas[area].depth / IR_SLOT_SIZE + 1);
	a->lost[area] |= !a->slots[area];
	return (struct ir_target){ n->frame.offset, n->frame.offset, area, true };
}

static void visit(struct analysis *a, const struct ir_node *n)
{
	struct ir_target to;
	u32 i;

	for (i = 0; i < n->nr_args; i++) {
		to = target_of(a, n->arg[i]);
		if (to.exists && !a->lost[to.area] && !note_use(a, n, i, to))
			a->lost[to.area] = true;
	}
}

/* A pointer that is spilled where another can reach it is no longer followed. */
static void check_spills(struct analysis *a, u32 area)
{
	struct ir_slot *slot = a->slots[area];
	u32 count = slot ? a->f->areas[area].depth / IR_SLOT_SIZE : 0;

	for (; count--; slot++) {
		if (slot->holds.exists && !a->lost[slot->holds.area] &&
		    (a->lost[area] || slot->pinned)) {
			a->lost[slot->holds.area] = true;
			a->changed = true;
		}
	}
}

static void run_round(struct analysis *a)
{
	struct ir_block *b;
	struct ir_node *n;
	u32 i;

	a->changed = false;
	ir_for_each_block(b, a->f) {
		a->spilled = 0;
		for (i = 0; i < b->nr_preds; i++)
			a->spilled |= a->spilled_after[b->preds[i]->index];
		ir_for_each_node(n, b)
			visit(a, n);
		a->changed |= !!(a->spilled & ~a->spilled_after[b->index]);
		a->spilled_after[b->index] |= a->spilled;
	}
	for (i = 0; i < a->f->nr_areas; i++)
		check_spills(a, i);
}

/*
 * Set each area's @escaped, and return its slots, which are NULL for one that is
 * never used or has escaped as a whole. Returns NULL on failure.
 */
struct ir_slot **ir_find_escapes(struct ir_function *f)
{
	struct analysis a = {
		.f = f,
		.slots = rejit_new(f->c, PASS, struct ir_slot *, f->nr_areas),
		.lost = rejit_new(f->c, PASS, bool, f->nr_areas),
		.targets = rejit_new(f->c, PASS, struct ir_target, f->nr_nodes),
		.spilled_after = rejit_new(f->c, PASS, u64, f->nr_blocks),
		.changed = true,
	};
	u32 edges = 1, count = 0, i;
	struct ir_block *b;
	struct ir_node *n;

	if (f->c->error)
		return NULL;
	for (i = 0; i < f->nr_areas; i++)
		f->areas[i].escaped = false;
	ir_for_each_block(b, f) {
		edges += b->nr_preds;
		b->mark = edges;
		ir_for_each_node(n, b)
			n->mark = count++;
	}
	for (; a.round < MAX_ROUNDS && a.changed && rejit_work(f->c, f->nr_nodes / 4); a.round++)
		run_round(&a);
	for (i = 0; i < f->nr_areas; i++) {
		if (a.lost[i] || (a.changed && f->areas[i].escaped)) {
			f->areas[i].escaped = true;
			a.slots[i] = NULL;
		}
	}
	return f->c->error ? NULL : a.slots;
}
