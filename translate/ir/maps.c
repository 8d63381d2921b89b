// SPDX-License-Identifier: GPL-2.0
/*
 * Which map a value points to. The verifier lets a pointer to a map come only from a constant,
 * or from a lookup in a map of maps, and it keeps programs from doing arithmetic on one.
 */
#include "translate/ir/ir.h"

/* How many values a pointer is traced through. */
#define MAX_TRACED	32

static const struct rejit_map *map_at(const struct rejit_source *source, u64 address)
{
	u32 i;

	for (i = 0; i < source->nr_maps; i++)
		if (source->maps[i].address == address)
			return &source->maps[i];
	return NULL;
}

/* The map that @n is the address of, if it is a constant and the map is described. */
const struct rejit_map *ir_map_of(const struct ir_function *f, const struct ir_node *n)
{
	return ir_is_const(n) ? map_at(f->c->source, n->imm) : NULL;
}

/* The map that @n searches. Where a search for an element stands for a map, it has given NULL. */
static const struct rejit_map *searched_by(const struct ir_function *f, const struct ir_node *n)
{
	return ir_is_lookup(n) ? ir_map_of(f, ir_resolve(n->arg[0])) : NULL;
}

/* The map of maps that @load takes a value from, as the last step of an inlined lookup. */
static const struct rejit_map *read_by(const struct ir_function *f, const struct ir_node *load)
{
	const struct rejit_source *source = f->c->source;
	struct ir_node *base = ir_resolve(load->arg[0]);
	const struct rejit_map *map;

	if (base->op == IR_ADD)
		base = ir_resolve(base->arg[1]);
	if (!ir_is_const(base))
		return searched_by(f, base);
	for (map = source->maps; map < source->maps + source->nr_maps; map++)
		if (base->imm + load->imm - map->elements < (u64)map->stride * map->max_entries)
			return map;
	return NULL;
}

static const struct rejit_map *shape_at_origin(const struct ir_function *f, const struct ir_node *n)
{
	const struct rejit_map *outer;

	if (ir_is_const(n))
		return ir_map_of(f, n);
	outer = n->op == IR_LOAD ? read_by(f, n) : searched_by(f, n);
	return outer && outer->inner ? map_at(f->c->source, outer->inner) : NULL;
}

/* Whether one search serves both maps, given what their &rejit_map_members hold. */
static bool have_one_shape(const struct rejit_map *a, const struct rejit_map *b)
{
	const struct rejit_hash_table *x = &a->table, *y = &b->table;

	return a->kind == b->kind && a->key_size == b->key_size && a->value_size == b->value_size &&
	       a->lookup == b->lookup && x->by_words == y->by_words &&
	       x->elem_value == y->elem_value && x->elem_ref == y->elem_ref;
}

/* Add @n to the @count values in @traced, unless it is there or is NULL. Returns the new count. */
static u32 trace(struct ir_node **traced, u32 count, struct ir_node *n)
{
	u32 i;

	for (n = ir_resolve(n); n->op == IR_ZEXT || n->op == IR_TRUNC; n = ir_resolve(n->arg[0]))
		;
	for (i = 0; i < count && i < MAX_TRACED; i++)
		if (traced[i] == n)
			return count;
	if (ir_is(n, 0))
		return count;
	if (count < MAX_TRACED)
		traced[count] = n;
	return count + 1;
}

/*
 * A map with the shape of each that the first argument of @call may be, or NULL. That argument
 * must be a map. Unless it is a constant, its addresses, sizes and seed may be any others.
 */
const struct rejit_map *ir_shape_of(const struct ir_function *f, const struct ir_node *call)
{
	const struct rejit_map *shape = NULL, *found;
	struct ir_node *traced[MAX_TRACED], *n;
	u32 count = trace(traced, 0, call->arg[0]), i, j;

	for (i = 0; i < count && count <= MAX_TRACED; i++) {
		n = traced[i];
		f->c->work += n->nr_args;
		if (n->op == IR_PHI) {
			for (j = 0; j < n->nr_args; j++)
				count = trace(traced, count, n->arg[j]);
			continue;
		}
		found = shape_at_origin(f, n);
		if (!found || (shape && !have_one_shape(shape, found)))
			return NULL;
		shape = found;
	}
	return i == count ? shape : NULL;
}
