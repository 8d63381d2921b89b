// SPDX-License-Identifier: GPL-2.0
/* Loads from memory that cannot change: the image, frozen maps, and this CPU's offset and task. */
#include "tools/prove/symex/symex.h"

/* Such bytes, whose addresses all have the same upper half. */
struct region {
	const u8 *bytes;
	u32 start;
	u32 size;
	u32 access_size;
	bool big_endian;
};

static struct wide entry_at(const struct region *r, u32 address)
{
	u64 value = 0;

	for (u32 i = 0; i < r->access_size; i++)
		value = value << 8 |
			r->bytes[address - r->start + (r->big_endian ? i : r->access_size - 1 - i)];
	return wide_const(value);
}

static bool contains(const struct region *r, u32 first, u32 last)
{
	return first <= last && first >= r->start &&
	       (u64)last - r->start + r->access_size <= r->size;
}

/* The entry at @base + @index, given that the index has the bits @known above @bit. */
static struct wide by_bits(const struct region *r, u32 base, struct term *index, u32 known, int bit)
{
	struct wide clear;

	if (bit < 0)
		return entry_at(r, base + known);
	clear = by_bits(r, base, index, known, bit - 1);
	if (!(index->range.bits >> bit & 1) || (known | BIT(bit)) > index->range.max)
		return clear;
	return wide_choice(term_rotate(index, -bit, 1),
			   by_bits(r, base, index, known | BIT(bit), bit - 1), clear);
}

/* A search moves its pointer by choices, and the entry follows those. */
static struct wide entry_of(const struct region *r, struct term *address)
{
	const struct sum *sum = sum_of(address);
	struct term *atom = sum->count == 1 ? sum->addends->atom : NULL, *index;
	u32 base = sum->constant;
	struct wide then;

	if (atom && atom->op == T_CHOICE && sum->addends->factor == 1 &&
	    contains(r, base + atom->range.min, base + atom->range.max)) {
		then = entry_of(r, term_add(atom->args[1], constant(base)));
		return wide_choice(atom->args[0], then,
				   entry_of(r, term_add(atom->args[2], constant(base))));
	}
	index = term_add(address, constant(-base));
	if (!contains(r, base, base + index->range.max)) {
		base = address->range.min;
		index = term_bound(term_add(address, constant(-base)), U32_MAX, 0,
				   address->range.max - base);
	}
	if (!contains(r, base, base + index->range.max))
		give_up("an index into a table has no clear bounds");
	return by_bits(r, base, index, 0, fls64(index->range.max) - 1);
}

static bool load_from(struct state *s, const u8 *bytes, u64 start, u32 length, struct wide address,
		      u32 size, struct wide *value)
{
	const struct region r = { bytes, start, length, size, target_of(s)->big_endian };

	if (!bytes || !is(address.hi, start >> 32) ||
	    !contains(&r, address.lo->range.min, address.lo->range.max))
		return false;
	*value = entry_of(&r, address.lo);
	return true;
}

bool load_constant(struct state *s, struct wide address, u32 size, struct wide *value)
{
	const struct rejit_image *image = s->side->claim->image;
	const struct rejit_source *source = source_of(s);
	u64 word_at = size == word_size(s) && wide_is_const(address) ? wide_value(address) : 0;

	if (word_at && word_at == source->layout.percpu_offset_at) {
		*value = symbol_word(s, IN_ALIGNED, SYM_PERCPU, 0);
		return true;
	}
	if (word_at && word_at == source->layout.current_task_at) {
		*value = symbol_word(s, IN_WORD, SYM_TASK, 0);
		return true;
	}
	for (u32 i = 0; i < source->nr_maps; i++) {
		const struct rejit_map *map = &source->maps[i];

		if (load_from(s, map->frozen, map->elements, map->value_size, address, size,
			      value)) {
			assume(s, constant(1), ASSUMES_FROZEN);
			return true;
		}
	}
	return is_machine(s) &&
	       load_from(s, image->code, image->address, image->size, address, size, value);
}
