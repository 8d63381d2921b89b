// SPDX-License-Identifier: GPL-2.0
/*
 * The mock kernel's hash table. It is built afresh round the key in each input, of
 * that key's near misses: another key with its hash, and its bytes with another hash.
 */
#include "model/model.h"

static u32 rotate_left(u32 value, u32 count)
{
	return ror32(value, 32 - count);
}

static u32 word_at(const u8 *bytes, u32 size, bool native)
{
	u32 value = 0, i;

	for (i = 0; i < min(size, 4U); i++)
		value |= (u32)bytes[i] << 8 * (native && CASE_BIG_ENDIAN ? 3 - i : i);
	return value;
}

/* Bob Jenkins's lookup3. By bytes, the last block is little-endian on any machine. */
static u32 lookup3(const u8 *key, u32 size, const struct rejit_hash_table *table)
{
	static const u8 mixing[] = { 4, 6, 8, 16, 19, 4 }, ending[] = { 14, 11, 25, 16, 4, 14, 24 };
	u32 start = 0xdeadbeef + size + table->seed, v[3] = { start, start, start }, i;

	for (;; size -= 12, key += 12) {
		for (i = 0; i < 3 && 4 * i < size; i++)
			v[i] += word_at(key + 4 * i, size - 4 * i, table->by_words || size > 12);
		if (size <= 12)
			break;
		for (i = 0; i < ARRAY_SIZE(mixing); i++) {
			v[i % 3] -= v[(i + 2) % 3];
			v[i % 3] ^= rotate_left(v[(i + 2) % 3], mixing[i]);
			v[(i + 2) % 3] += v[(i + 1) % 3];
		}
	}
	for (i = 0; i < ARRAY_SIZE(ending); i++) {
		v[(i + 2) % 3] ^= v[(i + 1) % 3];
		v[(i + 2) % 3] -= rotate_left(v[(i + 1) % 3], ending[i]);
	}
	return v[2];
}

void keyed_describe(const struct test_case *c, struct rejit_map *map, u64 *style)
{
	struct mock_keyed *keyed = &world->keyed;

	keyed->percpu = !random_below(style, 3);
	keyed->table = (struct rejit_hash_table){
		.buckets = address_of(keyed->buckets),
		.nr_buckets = 1 << random_below(style, fls64(KEYED_BUCKETS)),
		.bucket_size = sizeof(*keyed->buckets),
		.seed = random_operand(style),
		.by_words = c->key_size % 4 == 0 && random_below(style, 2),
		.elem_hash = offsetof(struct mock_element, hash),
		.elem_key = offsetof(struct mock_element, key),
		.elem_value = offsetof(struct mock_element, value),
		.elem_ref = random_below(style, 3) ? 0 : offsetof(struct mock_element, ref),
	};
	map->kind = keyed->percpu ? REJIT_MAP_PERCPU_HASH : REJIT_MAP_HASH;
	map->key_size = c->key_size;
	map->table = keyed->table;
}

void keyed_fill(const struct test_case *c)
{
	const u8 *key = (const u8 *)world->state.memory + c->key_offset;
	struct mock_keyed *keyed = &world->keyed;
	u32 hash = lookup3(key, c->key_size, &keyed->table), i, j;
	u64 random = world->state.memory[0] ^ world->state.memory[1];
	u32 count = random_below(&random, KEYED_ELEMENTS + 1);
	u32 present = random_below(&random, count + 1);
	unsigned long *head = &keyed->buckets[hash & (keyed->table.nr_buckets - 1)][0];

	for (i = 0; i < KEYED_BUCKETS; i++)
		keyed->buckets[i][0] = 2 * i + 1;
	keyed->match = present < count ? &keyed->elements[present] : NULL;
	for (i = 0; i < KEYED_ELEMENTS; i++)
		keyed->elements[i].ref = 0;
	for (i = 0; i < count; i++) {
		struct mock_element *element = &keyed->elements[i];

		for (j = 0; j < sizeof(element->key); j++)
			element->key[j] = j < c->key_size ? key[j] : random_next(&random);
		element->hash = hash;
		element->value = address_of(&element->key) - host_percpu_offset();
		j = random_below(&random, 2) ? random_below(&random, c->key_size) : c->key_size - 1;
		if (i != present && random_below(&random, 4))
			element->key[j] ^= BIT(random_below(&random, 8));
		else if (i != present)
			element->hash ^= BIT(31);
		element->link = *head;
		*head = address_of(element);
	}
}

/* A case looks up only the key that the table was built round. */
void *keyed_lookup(void)
{
	struct mock_keyed *keyed = &world->keyed;

	if (!keyed->match)
		return NULL;
	keyed->match->ref = !!keyed->table.elem_ref;
	return keyed->percpu ? (void *)&keyed->match->key : &keyed->match->value;
}

u64 keyed_references(void)
{
	u64 refs = 0;
	u32 i;

	for (i = 0; i < KEYED_ELEMENTS; i++)
		refs = refs << 8 | world->keyed.elements[i].ref;
	return refs;
}
