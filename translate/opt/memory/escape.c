// SPDX-License-Identifier: GPL-2.0
/*
 * Escape analysis. A frame is private if its address is only ever the address of
 * an access, or an argument whose extent the helper table gives. Any other use
 * lets the whole frame escape.
 */
#include "translate/opt/memory/memory.h"

static bool is_inside(const struct ir_area *area, s64 offset, u32 size)
{
	return offset < 0 && offset >= -(s64)area->depth && size <= -offset;
}

static void pin(struct ir_slot *slots, s32 offset, u32 size)
{
	for (; size; size--, offset++)
		ir_slot_at(slots, offset)->pinned |= ir_slot_mask(offset, 1);
}

static bool note_access(struct ir_function *f, struct ir_slot *slots, const struct ir_node *n)
{
	struct ir_range range = ir_range_of(n);
	u8 mask = ir_slot_mask(range.offset, range.size);
	struct ir_slot *slot;

	if (!is_inside(&f->areas[range.area], range.offset, range.size))
		return false;
	slot = ir_slot_at(slots, range.offset);
	slot->first = slot->first ?: n->block->mark;
	slot->last = n->block->mark;
	if (!ir_is_access(n) || range.offset & (range.size - 1)) {
		pin(slots, range.offset, range.size);
	} else if (n->op == IR_LOAD) {
		slot->loaded |= mask;
		slot->joined |= mask & mask << 1;
	}
	return true;
}

/* The most bytes that a helper may touch through its argument @index; U64_MAX if unknown. */
static u64 extent_of(const struct ir_function *f, const struct ir_node *call, u32 index)
{
	enum rejit_extent extent = call->helper->args[index].extent;
	const struct rejit_map *map;

	if (extent == REJIT_EXTENT_NEXT_ARG)
		return index + 1 < call->helper->nr_args ?
		       ir_call_argument(f, call, index + 1)->max : U64_MAX;
	map = ir_shape_of(f, call);
	if (!map)
		return U64_MAX;
	return extent == REJIT_EXTENT_KEY ? map->key_size : map->value_size;
}

/*
 * Find the bytes that a helper may touch through the frame address in its argument
 * word @word, or return false if it may do more. The verifier has kept every extent
 * within the frame, even one that is unknown here.
 */
static bool argument_range(const struct ir_function *f, const struct ir_node *call, u32 word,
			   struct ir_range *range)
{
	const struct rejit_helper *helper = call->helper;
	const struct ir_node *frame = call->arg[word];
	u32 index = 0;

	*range = (struct ir_range){ .area = frame->frame.area, .offset = frame->frame.offset };
	while (index < helper->nr_args && ir_first_word(f, helper, index) != word)
		index++;
	if (index == helper->nr_args || !is_inside(&f->areas[range->area], range->offset, 1))
		return false;
	range->size = min_t(u64, extent_of(f, call, index), -range->offset) ?: 1;
	return helper->args[index].access == REJIT_ACCESS_READ ||
	       helper->args[index].access == REJIT_ACCESS_WRITE;
}

/* Returns whether the frame is still private after this use of its address. */
static bool note_use(struct ir_function *f, struct ir_slot *slots, const struct ir_node *n,
		     u32 index)
{
	struct ir_range range;

	if (ir_has(n, IR_MEMORY))
		return !index && note_access(f, slots, n);
	if (n->op != IR_CALL || !argument_range(f, n, index, &range))
		return false;
	pin(slots, range.offset, range.size);
	f->c->work += range.size / IR_SLOT_SIZE;
	return true;
}

static void visit(struct ir_function *f, struct ir_slot **slots, const struct ir_node *n)
{
	u32 i, area;

	for (i = 0; i < n->nr_args; i++) {
		if (n->arg[i]->op != IR_FRAME)
			continue;
		area = n->arg[i]->frame.area;
		if (!slots[area])
			slots[area] = rejit_new(f->c, PASS, struct ir_slot,
						f->areas[area].depth / IR_SLOT_SIZE + 1);
		if (!slots[area] || !note_use(f, slots[area], n, i))
			f->areas[area].escaped = true;
	}
}

/*
 * Set each area's @escaped, and return its slots, which are NULL for one that is
 * never used. Returns NULL on failure.
 */
struct ir_slot **ir_find_escapes(struct ir_function *f)
{
	struct ir_slot **slots = rejit_new(f->c, PASS, struct ir_slot *, f->nr_areas);
	struct ir_block *b;
	struct ir_node *n;
	u32 edges = 1, i;

	if (!slots)
		return NULL;
	for (i = 0; i < f->nr_areas; i++)
		f->areas[i].escaped = false;
	ir_for_each_block(b, f) {
		edges += b->nr_preds;
		b->mark = edges;
		ir_for_each_node(n, b)
			visit(f, slots, n);
	}
	return rejit_work(f->c, f->nr_nodes / 4) ? slots : NULL;
}
