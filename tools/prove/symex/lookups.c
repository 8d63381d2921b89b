// SPDX-License-Identifier: GPL-2.0
/* Lookups in arrays and hash tables, by the layouts in &struct rejit_map. */
#include "tools/prove/symex/symex.h"

#define MAX_KEY		64

enum { ARG_MAP, ARG_KEY };

static void miss(struct state *s, const struct call *call)
{
	s->regs[REG_RESULT] = wide_const(0);
}

static void find_value(struct state *s, const struct rejit_map *map, struct wide value)
{
	if (map->kind == REJIT_MAP_PERCPU_ARRAY || map->kind == REJIT_MAP_PERCPU_HASH) {
		value = load(s, value, word_size(s));
		assume(s, term_eq(term_mask(value.lo, 3), constant(0)), ASSUMES_MAPS);
		value = wide_add(value, percpu_offset(s));
	}
	s->regs[REG_RESULT] = as_word(s, value);
	assume(s, term_not(wide_eq(s->regs[REG_RESULT], wide_const(0))), ASSUMES_MAPS);
}

static struct wide element_at(u64 start, struct term *index, u32 stride)
{
	return wide_add(wide_const(start), wide_mul(widen(index), wide_const(stride)));
}

static void index_array(struct state *s, const struct call *call)
{
	const struct rejit_map *map = map_at(s, call->args[ARG_MAP]);
	struct term *index = simplest(s, load(s, call->args[ARG_KEY], 4).lo);

	find_value(s, map, element_at(map->elements, term_mask(index, map->index_mask ?: U32_MAX),
				      map->stride));
}

/* Bob Jenkins's lookup3. */
static void stir(struct term **a, struct term **b, struct term **c, u32 left)
{
	*a = term_xor(term_sub(*a, *c), term_rotate(*c, left, U32_MAX));
	*c = term_add(*c, *b);
}

static void blend(struct term **a, struct term *b, u32 left)
{
	*a = term_sub(term_xor(*a, b), term_rotate(b, left, U32_MAX));
}

static struct term *hash_of(const struct state *s, const struct rejit_map *map,
			    struct term *const *key)
{
	struct term *a = constant(0xdeadbeef + map->key_size + map->table.seed), *b = a, *c = a;
	struct term **lanes[] = { &a, &b, &c };

	for (u32 i = 0; i < map->key_size; i++) {
		bool as_bytes = !map->table.by_words && i / 12 == (map->key_size - 1) / 12;
		u32 place = target_of(s)->big_endian && !as_bytes ? 3 - i % 4 : i % 4;
		struct term **lane = lanes[i / 4 % 3];

		if (i && i % 12 == 0) {
			stir(&a, &b, &c, 4);
			stir(&b, &c, &a, 6);
			stir(&c, &a, &b, 8);
			stir(&a, &b, &c, 16);
			stir(&b, &c, &a, 19);
			stir(&c, &a, &b, 4);
		}
		*lane = term_add(*lane, term_shl(key[i], constant(8 * place)));
	}
	blend(&c, b, 14);
	blend(&a, c, 11);
	blend(&b, a, 25);
	blend(&c, b, 16);
	blend(&a, c, 4);
	blend(&b, a, 14);
	blend(&c, b, 24);
	return c;
}

static void find_element(struct state *s, const struct call *call, struct wide element)
{
	const struct rejit_map *map = map_at(s, call->args[ARG_MAP]);
	struct wide ref = plus(element, map->table.elem_ref);
	struct state *unmarked;

	if (call->helper->intrinsic == REJIT_HASH_FIND) {
		s->regs[REG_RESULT] = element;
		assume(s, term_not(wide_eq(element, wide_const(0))), ASSUMES_MAPS);
		return;
	}
	if (map->table.elem_ref) {
		unmarked = state_fork(s, term_eq(load(s, ref, 1).lo, constant(0)));
		if (unmarked)
			store(unmarked, ref, 1, wide_const(1));
		state_join(s, unmarked);
	}
	find_value(s, map, plus(element, map->table.elem_value));
}

/* Returns the state in which the element has this key. */
static struct state *match(struct state *s, const struct rejit_map *map, struct wide element,
			   struct term *hash, struct term *const *key)
{
	struct term *same = term_eq(load(s, plus(element, map->table.elem_hash), 4).lo, hash);
	struct wide its_key = plus(element, map->table.elem_key);

	if (!s->side->reference)
		touch(s, its_key, map->key_size, false, term_and(s->path->all, same));
	for (u32 i = 0; i < map->key_size; i++)
		same = term_and(same, term_eq(read_memory(s, plus(its_key, i), 1).lo, key[i]));
	return state_fork(s, same);
}

/* A chain is a loop like any other, so it is followed as far as the bound. */
static void search_table(struct state *s, const struct call *call)
{
	const struct rejit_map *map = map_at(s, call->args[ARG_MAP]);
	struct term *key[MAX_KEY], *hash, *bucket;
	struct side *side = s->side;
	struct states done = {};
	struct state *other;
	struct wide link;

	for (u32 i = 0; i < map->key_size; i++)
		key[i] = load(s, plus(call->args[ARG_KEY], i), 1).lo;
	hash = simplest(s, hash_of(s, map, key));
	bucket = term_mask(hash, map->table.nr_buckets - 1);
	link = element_at(map->table.buckets, bucket, map->table.bucket_size);
	for (u32 round = 0; s->path && round <= side->bound; round++) {
		side->most_rounds = max(side->most_rounds, round);
		link = load(s, link, word_size(s));
		other = state_fork(s, term_mask(link.lo, 1));
		if (other) {
			assume(other, term_eq(term_lshr(link.lo, constant(1)), bucket),
			       ASSUMES_MAPS);
			miss(other, call);
			states_add(&done, other);
		}
		other = s->path ? match(s, map, link, hash, key) : NULL;
		if (other)
			find_element(other, call, link);
		states_add(&done, other);
	}
	if (s->path && side->reference)
		fault(s, constant(1), "follows a longer chain than the bytecode");
	else if (s->path)
		side->cut_off = term_or(side->cut_off, s->path->all);
	s->path = NULL;
	state_join(s, states_merge(&done));
}

static void look_up_simplest(struct state *s, const struct call *call)
{
	struct call known = *call;
	struct wide *map = &known.args[ARG_MAP];

	*map = (struct wide){ simplest(s, map->lo), simplest(s, map->hi) };
	look_up(s, &known);
}

void look_up(struct state *s, const struct call *call)
{
	const struct rejit_map *map = map_at(s, call->args[ARG_MAP]);
	const struct term *which = call->args[ARG_MAP].lo;
	bool wants_value = call->helper->intrinsic == REJIT_MAP_LOOKUP;
	struct wide index;

	if (map && wants_value && call->helper->native && call->helper->address != map->lookup)
		fault_of_kind(s, FAULT_STATIC, "calls another map's lookup function");
	/* Clang may have made one call of two. */
	if (which->op == T_CHOICE) {
		call_either(s, call, which->args[0], look_up_simplest, look_up_simplest);
	} else if (map && (map->kind == REJIT_MAP_ARRAY || map->kind == REJIT_MAP_PERCPU_ARRAY) &&
		   wants_value) {
		index = widen(simplest(s, load(s, call->args[ARG_KEY], 4).lo));
		call_either(s, call, wide_test(REJIT_LTU, index, wide_const(map->max_entries), 32),
			    index_array, miss);
	} else if (map && (map->kind == REJIT_MAP_HASH || map->kind == REJIT_MAP_PERCPU_HASH) &&
		   map->key_size - 1 < MAX_KEY) {
		search_table(s, call);
	} else {
		call_opaque(s, call);
	}
}
