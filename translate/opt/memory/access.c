// SPDX-License-Identifier: GPL-2.0
/*
 * Aliasing. The verifier's pointer types are gone, so two accesses are known to
 * be apart only if they have one base, or if one is in a frame that no pointer
 * can reach.
 */
#include "translate/opt/memory/memory.h"

struct ir_range ir_range_of(const struct ir_node *access)
{
	struct ir_node *base = ir_resolve(access->arg[0]);
	struct ir_range range = { .base = base, .offset = access->imm, .size = access->size };

	if (base->op == IR_FRAME) {
		range.base = NULL;
		range.area = base->frame.area;
		range.offset += base->frame.offset;
	}
	return range;
}

bool ir_may_alias(const struct ir_function *f, const struct ir_range *a, const struct ir_range *b)
{
	if (ir_same_base(a, b))
		return a->offset < b->offset + b->size && b->offset < a->offset + a->size;
	if (a->base && b->base)
		return true;
	return (a->base || b->base) && f->areas[a->base ? b->area : a->area].escaped;
}

/* Whether an access to @range must stay on its side of @n. */
bool ir_separates(const struct ir_function *f, const struct ir_node *n,
		  const struct ir_range *range)
{
	struct ir_range other;

	if (!ir_is_access(n))
		return ir_has(n, IR_EFFECT);
	other = ir_range_of(n);
	return ir_may_alias(f, range, &other);
}

/* The @size bytes that lie @shift bits up in @value, as a load would give them. */
struct ir_node *ir_extract(struct ir_function *f, struct ir_node *value, unsigned int shift,
			   unsigned int size)
{
	if (shift)
		value = ir_binary_imm(f, IR_LSHR, value, shift);
	value = ir_convert(f, ir_type_of_size(size), value);
	if (value->bits > ir_low_bits(8 * size))
		value = ir_binary_imm(f, IR_AND, value, ir_low_bits(8 * size));
	return value;
}

/* @load reads within @whole, which is known to hold @value. */
void ir_replace_load(struct ir_function *f, struct ir_node *load, struct ir_node *value,
		     const struct ir_range *whole)
{
	struct ir_range part = ir_range_of(load);

	ir_seek(f, load);
	value = ir_extract(f, value, ir_shift_within(f, whole, part.offset, part.size), part.size);
	if (load->sign && load->size < 4)
		value = ir_extend_sign(f, value, 8 * load->size);
	ir_replace(load, value);
}
