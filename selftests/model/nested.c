// SPDX-License-Identifier: GPL-2.0
/*
 * The mock kernel's maps of maps. Each has the case's inner map in its first and last slots,
 * and nothing in between. The compiler is told only that map's shape.
 */
#include "model/model.h"

#define INDEX_MASK	3

static u32 offset_in_map(enum case_map id, u64 address)
{
	return address - address_of(&world->maps[id]);
}

/* Where @map, which describes @id, would find its own members at run time. */
static struct rejit_map_members members_of(const struct rejit_map *map, enum case_map id)
{
	struct rejit_map_members members = {
		.storage = offsetof(struct mock_map, buckets),
		.size = offsetof(struct mock_map, nr_buckets),
		.seed = offsetof(struct mock_map, seed),
	};

	if (map->kind == REJIT_MAP_TRIE)
		return (struct rejit_map_members){ offset_in_map(id, map->trie.root) };
	if (!map->elements)
		return members;
	return (struct rejit_map_members){ offset_in_map(id, map->elements),
					   offsetof(struct mock_map, max_entries),
					   offsetof(struct mock_map, index_mask) };
}

/* Add to the @maps of @source, which have room, all that a case with an inner map needs. */
void nested_describe(const struct test_case *c, struct rejit_source *source,
		     struct rejit_map *maps, struct rejit_map inner, bool tells_members)
{
	struct rejit_map outer = {
		.address = address_of(&world->maps[MAP_ARRAY_OF_MAPS]),
		.kind = REJIT_MAP_ARRAY_OF_MAPS,
		.key_size = sizeof(u32),
		.value_size = sizeof(u32),
		.max_entries = NR_INNER_SLOTS,
		.index_mask = INDEX_MASK,
		.stride = sizeof(*world->inner_maps),
		.elements = address_of(world->inner_maps),
		.inner = address_of(&world->maps[NR_MAPS]),
	};

	maps[source->nr_maps++] = outer;
	maps[source->nr_maps++] = (struct rejit_map){
		address_of(&world->maps[MAP_HASH_OF_MAPS]), .key_size = sizeof(u32),
		.value_size = sizeof(u32), .inner = outer.inner,
	};
	if (tells_members)
		inner.members = members_of(&inner, c->inner);
	if (c->inner == MAP_KEYED && !c->is_trie) {
		inner.address = address_of(&world->maps[MAP_EMPTY]);
		inner.table.buckets = address_of(&world->empty_bucket);
		inner.table.nr_buckets = 1;
		inner.table.seed = ~inner.table.seed;
		maps[source->nr_maps++] = inner;
	}

	inner.address = outer.inner;
	inner.max_entries = 0;
	inner.index_mask = 0;
	inner.elements = 0;
	inner.table.buckets = 0;
	inner.table.nr_buckets = 0;
	inner.table.seed = 0;
	inner.trie.root = 0;
	maps[source->nr_maps++] = inner;
}

void nested_fill(const struct test_case *c)
{
	const struct rejit_hash_table *table = &world->keyed.table;
	struct mock_map *inner = &world->maps[c->inner], *empty = &world->maps[MAP_EMPTY];

	world->inner_maps[0].map = inner;
	world->inner_maps[NR_INNER_SLOTS - 1].map = inner;
	inner->index_mask = INDEX_MASK;
	inner->buckets = table->buckets;
	inner->nr_buckets = table->nr_buckets;
	inner->seed = table->seed;

	world->empty_bucket = 1;
	empty->buckets = address_of(&world->empty_bucket);
	empty->nr_buckets = 1;
	empty->seed = ~table->seed;
}

/* Where the pointer to an inner map is, or NULL. */
struct mock_map **nested_slot(const void *key)
{
	u32 index;

	memcpy(&index, key, sizeof(index));
	return index < NR_INNER_SLOTS ? &world->inner_maps[index].map : NULL;
}
