/* SPDX-License-Identifier: GPL-2.0 */
/* How a function uses its BPF stack, as escape.c finds out. */
#ifndef REJIT_STACK_H
#define REJIT_STACK_H

#include "translate/opt/memory/memory.h"

#define IR_SLOT_SIZE	8

/**
 * struct ir_slot - eight aligned bytes of a frame; each mask has a bit for each
 * @pinned: those that must be in memory
 * @loaded: those that a plain load reads
 * @joined: those that one load reads together with the byte before. The bytes
 *	that are joined like this make a piece: 1, 2, 4 or 8 of them, aligned.
 * @variable: the variable of the first piece that is promoted; the others follow
 * @moved: how far up the slot moves when the frame is packed
 */
struct ir_slot {
	u8 pinned;
	u8 loaded;
	u8 joined;
	u16 variable;
	u16 moved;
};

/* The slot with the byte at @offset, which is negative. Slots are listed downwards. */
static inline struct ir_slot *ir_slot_at(struct ir_slot *slots, s32 offset)
{
	return &slots[(u32)~offset / IR_SLOT_SIZE];
}

static inline u8 ir_slot_mask(s32 offset, unsigned int size)
{
	return (BIT(size) - 1) << (offset & (IR_SLOT_SIZE - 1));
}

static inline bool ir_is_inside(const struct ir_area *area, s64 offset, u32 size)
{
	return offset < 0 && offset >= -(s64)area->depth && size <= -offset;
}

bool ir_argument_range(const struct ir_function *f, const struct ir_node *call, u32 word,
		       struct ir_range *range);
struct ir_slot **ir_find_escapes(struct ir_function *f);

#endif /* REJIT_STACK_H */
