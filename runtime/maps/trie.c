// SPDX-License-Identifier: GPL-2.0
/*
 * The layouts that the kernel's LPM tries have had, and a test of one against a live trie.
 * It may be wrong, so each read that depends on it is one that may fault.
 */

#include "runtime/maps/maps.h"

/* The prefixes are cut from a few keys, so that they nest. */
#define NR_STEMS	4
#define NR_PREFIXES	16
/* An allocator may have to be refilled, which can take until the next tick. */
#define MAX_TRIES	8

struct prefix {
	u32 length;
	u8 bytes[REJIT_MAX_TRIE_KEY - sizeof(u32)];
};

/* @seen has bit 0 set once a search has ended at a node with a value, and bit 1 at one without. */
struct test {
	struct bpf_map *map;
	struct rejit_trie trie;
	struct prefix key;
	u32 nr_bits;
	u32 seen;
};

void rejit_trie_layout(u32 *facts, unsigned int variant)
{
	facts[REJIT_TRIE_ROOT] = sizeof(struct bpf_map);
	facts[REJIT_NODE_CHILDREN] = variant * sizeof(struct rcu_head);
	facts[REJIT_NODE_LENGTH] = facts[REJIT_NODE_CHILDREN] + 2 * sizeof(void *);
	facts[REJIT_NODE_FLAGS] = facts[REJIT_NODE_LENGTH] + sizeof(u32);
	facts[REJIT_NODE_PREFIX] = facts[REJIT_NODE_FLAGS] + sizeof(u32);
}

struct rejit_trie rejit_trie_of(const u32 *facts, const struct bpf_map *map)
{
	return (struct rejit_trie) {
		.root = (unsigned long)map + facts[REJIT_TRIE_ROOT],
		.node_children = facts[REJIT_NODE_CHILDREN],
		.node_length = facts[REJIT_NODE_LENGTH],
		.node_flags = facts[REJIT_NODE_FLAGS],
		.node_prefix = facts[REJIT_NODE_PREFIX],
	};
}

static bool bit_of(const struct prefix *key, u32 index)
{
	return key->bytes[index / 8] & 0x80 >> index % 8;
}

static bool begins_with(const struct prefix *key, const struct prefix *prefix)
{
	u32 whole = prefix->length / 8, rest = prefix->length % 8;

	return !memcmp(key->bytes, prefix->bytes, whole) &&
	       !(rest && (key->bytes[whole] ^ prefix->bytes[whole]) >> (8 - rest));
}

/* The stems share their first four bits, and part within the next two. */
static void set_key(struct test *test, unsigned int stem, u32 length)
{
	unsigned int i;

	test->key.length = length;
	test->key.bytes[0] = 0xa1 | stem % NR_STEMS << 2;
	for (i = 1; i < sizeof(test->key.bytes); i++)
		test->key.bytes[i] = stem % NR_STEMS * 149 + i * 23;
}

/* Searches as translated code would. Each prefix must be longer than the last, so this ends. */
static bool search(struct test *test, unsigned long *value)
{
	const struct rejit_trie *trie = &test->trie;
	unsigned long link = trie->root, node;
	u32 least = 0, seen = 0, flags;
	struct prefix prefix;

	for (*value = 0; rejit_peek(&node, link); least = prefix.length + 1) {
		if (node && (!rejit_peek(&prefix.length, node + trie->node_length) ||
			     prefix.length < least || prefix.length > test->nr_bits ||
			     !rejit_peek(&flags, node + trie->node_flags) || flags > 1 ||
			     copy_from_kernel_nofault(prefix.bytes,
						      (void *)node + trie->node_prefix,
						      test->nr_bits / 8)))
			break;
		if (!node || !begins_with(&test->key, &prefix)) {
			test->seen |= seen;
			return true;
		}
		seen = BIT(flags);
		if (!flags)
			*value = node + trie->node_prefix + test->nr_bits / 8;
		if (prefix.length == test->nr_bits)
			return !flags;
		link = node + trie->node_children +
		       sizeof(node) * bit_of(&test->key, prefix.length);
	}
	return false;
}

/* Like a packet filter, these two run under RCU and stay on one CPU. */
static int insert(struct test *test)
{
	u64 value = 0;
	int err;

	local_bh_disable();
	rcu_read_lock();
	err = test->map->ops->map_update_elem(test->map, &test->key, &value, BPF_ANY);
	rcu_read_unlock();
	local_bh_enable();
	return err;
}

static bool lookups_agree(struct test *test)
{
	unsigned long value;
	bool agree;

	local_bh_disable();
	rcu_read_lock();
	agree = search(test, &value) &&
		(void *)value == test->map->ops->map_lookup_elem(test->map, &test->key);
	rcu_read_unlock();
	local_bh_enable();
	return agree;
}

/* The stems' shortest prefixes have 8 bits or more, so nodes with no value lead to them. */
static int populate(struct test *test)
{
	unsigned int i, tries;

	for (i = 0; i < NR_PREFIXES; i++) {
		set_key(test, i, i ? 8 + i * 13 % (test->nr_bits - 8) : test->nr_bits);
		for (tries = 1; insert(test); tries++) {
			if (tries == MAX_TRIES)
				return -ENOMEM;
			schedule_timeout_uninterruptible(1);
		}
	}
	return 0;
}

/* Each stem is looked up as it is, and with each one of its bits changed. */
static int compare(struct test *test)
{
	u32 stem, bit;

	for (stem = 0; stem < NR_STEMS; stem++) {
		for (bit = 0; bit <= test->nr_bits; bit++) {
			set_key(test, stem, test->nr_bits);
			if (bit < test->nr_bits)
				test->key.bytes[bit / 8] ^= 0x80 >> bit % 8;
			if (!lookups_agree(test))
				return -EPROTO;
		}
	}
	return test->seen == (BIT(0) | BIT(1)) ? 0 : -EPROTO;
}

/* The trie is private, and has the size of key of @model. */
int rejit_trie_test(const u32 *facts, const struct bpf_map *model)
{
	struct test test = { .nr_bits = 8 * (model->key_size - sizeof(u32)) };
	int err;

	test.map = rejit_test_map(model, NR_PREFIXES, sizeof(u64));
	if (IS_ERR(test.map))
		return PTR_ERR(test.map);
	test.trie = rejit_trie_of(facts, test.map);
	err = populate(&test) ?: compare(&test);
	rejit_free_map(test.map);
	return err;
}
