// SPDX-License-Identifier: GPL-2.0
/* Loads from a map that can never change again, such as a program's read-only data. */
#include "translate/opt/rules/rules.h"

static const u8 *frozen_bytes(struct rejit_compiler *c, u64 address, unsigned int size)
{
	u32 i;

	c->work += c->source->nr_maps / 4;
	for (i = 0; i < c->source->nr_maps; i++) {
		const struct rejit_map *map = &c->source->maps[i];

		if (map->frozen && size <= map->value_size &&
		    address - map->elements <= map->value_size - size)
			return map->frozen + (address - map->elements);
	}
	return NULL;
}

/* The constant that @load gives, or NULL if it is not known. */
struct ir_node *ir_read_frozen(struct ir_function *f, const struct ir_node *load)
{
	unsigned int size = load->size, i;
	const u8 *bytes;
	u64 value = 0;

	if (!ir_is_const(load->arg[0]))
		return NULL;
	bytes = frozen_bytes(f->c, (load->arg[0]->imm + load->imm) & ir_ones(f->word), size);
	if (!bytes)
		return NULL;
	for (i = 0; i < size; i++)
		value = value << 8 | bytes[f->c->target->big_endian ? i : size - 1 - i];
	return ir_const(f, load->type, load->sign ? sign_extend64(value, 8 * size - 1) : value);
}
