/* SPDX-License-Identifier: GPL-2.0 */
/* What the passes over loads and stores share: where an access is, and where its bytes go. */
#ifndef REJIT_ACCESS_H
#define REJIT_ACCESS_H

#include "translate/ir/ir.h"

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
struct ir_node *ir_address_of(struct ir_function *f, const struct ir_range *range, s64 *offset);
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

/* gather.c */
bool ir_can_merge(const struct ir_function *f, const struct ir_range *whole, u32 part_size);
bool ir_join_loads(struct ir_function *f, struct ir_byte *bytes, unsigned int count,
		   struct ir_node *user);

#endif /* REJIT_ACCESS_H */
