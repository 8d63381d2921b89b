/* SPDX-License-Identifier: GPL-2.0 */
/* The passes over loads and stores, and what they share. */
#ifndef REJIT_MEMORY_H
#define REJIT_MEMORY_H

#include "translate/ir/ir.h"

void rejit_pass_reuse(struct ir_function *f);
void rejit_pass_promote(struct ir_function *f);
void rejit_pass_forward(struct ir_function *f);
void rejit_pass_merge_loads(struct ir_function *f);
void rejit_pass_merge_stores(struct ir_function *f);

/**
 * struct ir_range - some adjacent bytes of memory
 * @base: the value that @offset is added to, or NULL in a frame
 * @offset: from @base, or from the top of the frame
 * @area: which frame
 * @size: in bytes
 */
struct ir_range {
	struct ir_node *base;
	s64 offset;
	u32 area;
	u32 size;
};

static inline bool ir_is_access(const struct ir_node *n)
{
	return n->op == IR_LOAD || n->op == IR_STORE;
}

static inline bool ir_same_base(const struct ir_range *a, const struct ir_range *b)
{
	return a->base == b->base && a->area == b->area;
}

/* How far up, in bits, the @size bytes at @offset lie in a value that fills @whole. */
static inline unsigned int ir_shift_within(const struct ir_function *f,
					   const struct ir_range *whole, s64 offset, u32 size)
{
	unsigned int skip = offset - whole->offset;

	return 8 * (f->c->target->big_endian ? whole->size - size - skip : skip);
}

/* access.c */
struct ir_range ir_range_of(const struct ir_node *access);
bool ir_may_alias(const struct ir_function *f, const struct ir_range *a, const struct ir_range *b);
bool ir_separates(const struct ir_function *f, const struct ir_node *n,
		  const struct ir_range *range);
struct ir_node *ir_extract(struct ir_function *f, struct ir_node *value, unsigned int shift,
			   unsigned int size);
void ir_replace_load(struct ir_function *f, struct ir_node *load, struct ir_node *value,
		     const struct ir_range *whole);

/* Byte number @index of @source, counted from the least significant; zero if @source is NULL. */
struct ir_byte {
	struct ir_node *source;
	unsigned int index;
};

/* bytes.c */
struct ir_byte ir_trace_byte(struct ir_node *n, unsigned int index);
unsigned int ir_run_length(const struct ir_byte *bytes, unsigned int count);
struct ir_node *ir_assemble(struct ir_function *f, const struct ir_byte *bytes, unsigned int count);

/* merge_loads.c */
bool ir_can_merge(const struct ir_function *f, const struct ir_range *whole, u32 part_size);
bool ir_join_loads(struct ir_function *f, struct ir_byte *bytes, unsigned int count,
		   struct ir_node *user);

/* escape.c: how a function uses its BPF stack */
#define IR_SLOT_SIZE	8

/* Where in a frame a value may point: from @low to @high bytes past the top of @area. */
struct ir_target {
	s32 low;
	s32 high;
	u32 area:31;
	u32 exists:1;
};

/**
 * struct ir_slot - eight aligned bytes of a frame; each mask has a bit for each
 * @pinned: those that must be in memory
 * @loaded: those that a plain load reads
 * @joined: those that one load reads together with the byte before. The bytes
 *	that are joined like this make a piece: 1, 2, 4 or 8 of them, aligned.
 * @variable: the variable of the first piece that is promoted; the others follow
 * @moved: how far up the slot moves when the frame is packed
 * @first: how many edges lead to the blocks up to the first that touches it, plus one
 * @last: likewise for the last
 * @holds: where the pointers that are spilled to it may point
 * @spill_bit: if there are any, a bit that no other slot has
 */
struct ir_slot {
	u8 pinned;
	u8 loaded;
	u8 joined;
	u16 variable;
	u16 moved;
	u32 first;
	u32 last;
	struct ir_target holds;
	u64 spill_bit;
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

u64 ir_extent_of(const struct ir_function *f, const struct ir_node *call, u32 index);
struct ir_slot **ir_find_escapes(struct ir_function *f);

#endif /* REJIT_MEMORY_H */
