// SPDX-License-Identifier: GPL-2.0
/*
 * Tests a layout against live hash tables. The layout may be wrong, so each read
 * that depends on it is one that may fault, and each walk is bounded.
 */

#include <linux/jhash.h>

#include "runtime/maps/maps.h"

/* Full enough for chains of several elements. As many keys again are missing. */
#define TEST_KEYS	24
#define MAX_TEST_VALUE	24

/*
 * A wrong offset may find the right number in another member. So the tables differ in
 * every size, and none has as many buckets as entries.
 */
static const struct {
	u32 max_entries;
	u32 value_size;
} shapes[] = {
	{ 29, 8 }, { 43, MAX_TEST_VALUE },
};

static unsigned long end_marker(u32 bucket)
{
	return 2UL * bucket + 1;
}

/* Whatever other CPUs are doing, a bucket is empty or leads to an element. */
static bool is_bucket(const struct rejit_hash_table *table, u32 bucket)
{
	unsigned long link;

	return rejit_peek(&link, table->buckets + bucket * table->bucket_size) &&
	       (link == end_marker(bucket) ||
		(IS_ALIGNED(link, sizeof(u32)) && rejit_peek(&link, link)));
}

/* What all tables with the type and key size of @map have in common. */
struct rejit_hash_table rejit_hash_shape(const struct rejit_hash_layout *layout,
					 const struct bpf_map *map)
{
	const u32 *facts = layout->facts;

	return (struct rejit_hash_table) {
		.bucket_size = facts[REJIT_BUCKET_SIZE],
		.by_words = !(layout->traits & REJIT_HASHES_BYTES) && map->key_size % 4 == 0,
		.elem_hash = facts[REJIT_ELEM_HASH],
		.elem_key = facts[REJIT_ELEM_KEY],
		.elem_value = facts[REJIT_ELEM_KEY] +
			      round_up(map->key_size, layout->traits & REJIT_PACKS_POINTER ? 1 : 8),
		.elem_ref = rejit_hash_is_lru(map) ? facts[REJIT_ELEM_REF] : 0,
	};
}

/* Fills in @table, and checks all of it that follows from the map's public fields. */
int rejit_hash_read(const struct rejit_hash_layout *layout, const struct bpf_map *map,
		    struct rejit_hash_table *table)
{
	const unsigned long base = (unsigned long)map;
	const u32 *facts = layout->facts;
	unsigned long buckets;
	u32 elem_size;

	*table = rejit_hash_shape(layout, map);
	if (!rejit_peek(&buckets, base + facts[REJIT_TABLE_BUCKETS]) ||
	    !rejit_peek(&table->nr_buckets, base + facts[REJIT_TABLE_NR_BUCKETS]) ||
	    !rejit_peek(&elem_size, base + facts[REJIT_TABLE_ELEM_SIZE]) ||
	    !rejit_peek(&table->seed, base + facts[REJIT_TABLE_SEED]))
		return -EPROTO;
	table->buckets = buckets;

	/* An offset of 0 would be taken for a table that has no such byte. */
	if (rejit_hash_is_lru(map) && !table->elem_ref)
		return -EPROTO;
	if (table->nr_buckets != roundup_pow_of_two(map->max_entries) ||
	    elem_size != table->elem_key + rejit_hash_payload(map) ||
	    (map->map_flags & BPF_F_ZERO_SEED && table->seed))
		return -EPROTO;
	return is_bucket(table, 0) && is_bucket(table, table->nr_buckets - 1) ? 0 : -EPROTO;
}

struct test {
	struct bpf_map *map;
	struct rejit_hash_table table;
	u32 key[REJIT_MAX_HASH_KEY / sizeof(u32)];
	unsigned int nr_hits;
};

/* No two keys are equal, even in their first byte. */
static void set_key(struct test *test, unsigned int number)
{
	u8 *bytes = (u8 *)test->key;
	unsigned int i;

	for (i = 0; i < sizeof(test->key); i++)
		bytes[i] = number * 149 + i * 23;
}

static u32 hash_key(const struct test *test)
{
	u32 size = test->map->key_size, seed = test->table.seed;

	return test->table.by_words ? jhash2(test->key, size / sizeof(u32), seed) :
				       jhash(test->key, size, seed);
}

/* Searches as translated code would, but on to the end of the chain, which must be right too. */
static bool search(const struct test *test, unsigned long *found)
{
	const struct rejit_hash_table *table = &test->table;
	u32 hash = hash_key(test), bucket = hash & (table->nr_buckets - 1), its_hash;
	unsigned long link = table->buckets + bucket * table->bucket_size;
	u8 its_key[REJIT_MAX_HASH_KEY];
	unsigned int length;

	*found = 0;
	for (length = 0; length <= TEST_KEYS && rejit_peek(&link, link); length++) {
		if (link & 1)
			return link == end_marker(bucket);
		if (!rejit_peek(&its_hash, link + table->elem_hash) ||
		    copy_from_kernel_nofault(its_key, (const void *)link + table->elem_key,
					     test->map->key_size))
			return false;
		if (its_hash == hash && !memcmp(its_key, test->key, test->map->key_size))
			*found = link;
	}
	return false;
}

static bool has_ref(const struct test *test, unsigned long elem, u8 wanted)
{
	u8 ref;

	return !test->table.elem_ref ||
	       (rejit_peek(&ref, elem + test->table.elem_ref) && ref == wanted);
}

static bool has_value_at(const struct test *test, unsigned long elem, const void *value)
{
	unsigned long address = elem + test->table.elem_value;
	void __percpu *pointer;

	if (!rejit_hash_is_percpu(test->map))
		return value == (const void *)address;
	return rejit_peek(&pointer, address) && value == this_cpu_ptr(pointer);
}

/* Compares one search with the kernel's first lookup of the same key. */
static bool lookups_agree(struct test *test)
{
	unsigned long elem;
	const void *value;

	if (!search(test, &elem) || (elem && !has_ref(test, elem, 0)))
		return false;
	value = test->map->ops->map_lookup_elem(test->map, test->key);
	if (!elem)
		return !value;
	test->nr_hits++;
	return has_value_at(test, elem, value) && has_ref(test, elem, 1);
}

/* Like a packet filter, this runs under RCU and stays on one CPU. */
static int populate_and_compare(struct test *test)
{
	u64 value[MAX_TEST_VALUE / sizeof(u64)] = { };
	bool agree = true;
	unsigned int i;

	local_bh_disable();
	rcu_read_lock();
	/* An update may find no memory, or evict another. Either only adds a miss. */
	for (i = 0; i < TEST_KEYS; i++) {
		set_key(test, i);
		test->map->ops->map_update_elem(test->map, test->key, value, BPF_NOEXIST);
	}
	for (i = 0; i < 2 * TEST_KEYS && agree; i++) {
		set_key(test, i);
		agree = lookups_agree(test);
	}
	rcu_read_unlock();
	local_bh_enable();

	if (!agree)
		return -EPROTO;
	return test->nr_hits ? 0 : -ENOMEM;
}

/*
 * An empty, private map of the type, key size and allocator of @model, for rejit_free_map().
 * It is made by that map's own operations, so it has no ID and nobody else can reach it.
 */
struct bpf_map *rejit_test_map(const struct bpf_map *model, u32 max_entries, u32 value_size)
{
	union bpf_attr attr;
	struct bpf_map *map;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = model->map_type;
	attr.key_size = model->key_size;
	attr.value_size = value_size;
	attr.max_entries = max_entries;
	attr.map_flags = model->map_flags & BPF_F_NO_PREALLOC;
	map = model->ops->map_alloc(&attr);
	if (!IS_ERR(map))
		rejit_finish_map(map, model->ops);
	return map;
}

static int test_shape(const struct rejit_hash_layout *layout, const struct bpf_map *model,
		       unsigned int shape)
{
	struct test test = { };
	int err;

	test.map = rejit_test_map(model, shapes[shape].max_entries, shapes[shape].value_size);
	if (IS_ERR(test.map))
		return PTR_ERR(test.map);
	err = rejit_hash_read(layout, test.map, &test.table) ?: populate_and_compare(&test);
	rejit_free_map(test.map);
	return err;
}

int rejit_hash_test(const struct rejit_hash_layout *layout, const struct bpf_map *model)
{
	unsigned int shape;
	int err = 0;

	for (shape = 0; shape < ARRAY_SIZE(shapes) && !err; shape++)
		err = test_shape(layout, model, shape);
	return err;
}
