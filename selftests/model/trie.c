// SPDX-License-Identifier: GPL-2.0
/*
 * The mock kernel's LPM trie. It is built afresh round the key in each input: one path, which
 * follows the key until, in most inputs, it strays by one bit.
 */
#include "model/model.h"

void trie_describe(const struct test_case *c, struct rejit_map *map)
{
	map->kind = REJIT_MAP_TRIE;
	map->key_size = c->key_size;
	map->value_align = 0;
	map->trie = (struct rejit_trie){
		.root = address_of(&world->trie.root),
		.node_children = offsetof(struct mock_node, children),
		.node_length = offsetof(struct mock_node, length),
		.node_flags = offsetof(struct mock_node, flags),
		.node_prefix = offsetof(struct mock_node, prefix),
	};
}

static bool bit_of(const u8 *bytes, u32 index)
{
	return bytes[index / 8] & 0x80 >> index % 8;
}

static void flip(u8 *bytes, u32 index)
{
	bytes[index / 8] ^= 0x80 >> index % 8;
}

/* The ends of words are of most interest. */
static u32 next_length(u64 *random, u32 least)
{
	if (random_below(random, 3))
		return least + random_below(random, 2) * random_below(random, 24);
	return round_up(least + 1, 32) - random_below(random, 2);
}

void trie_fill(const struct test_case *c)
{
	u64 random = world->state.memory[0] ^ world->state.memory[1];
	struct mock_trie *trie = &world->trie;
	struct mock_node *node, **link = &trie->root;
	u32 nr_bits = 8 * (c->key_size - 4), least = 0;
	u8 path[CASE_MAX_KEY] = {};

	memset(trie, 0, sizeof(*trie));
	trie->size = c->key_size - 4;
	memcpy(path, (u8 *)world->state.memory + c->key_offset + 4, trie->size);
	if (random_below(&random, 4))
		flip(path, random_below(&random, nr_bits));
	for (node = trie->nodes; node < trie->nodes + TRIE_NODES && least <= nr_bits; node++) {
		if (!random_below(&random, 24))
			break;
		*link = node;
		node->length = min(next_length(&random, least), nr_bits);
		node->flags = node->length < nr_bits && random_below(&random, 2);
		memcpy(node->prefix, path, trie->size);
		/* What follows a prefix means nothing. */
		if (random_below(&random, 2))
			flip(node->prefix, node->length + random_below(&random, 4));
		link = &node->children[bit_of(path, node->length)];
		least = node->length + 1;
	}
}

void *trie_lookup(const u8 *key)
{
	struct mock_node *node = world->trie.root;
	u32 nr_bits = 8 * world->trie.size, length, i;
	void *value = NULL;

	memcpy(&length, key, sizeof(length));
	for (key += sizeof(length); node && length <= nr_bits && node->length <= length;) {
		for (i = 0; i < node->length; i++)
			if (bit_of(key, i) != bit_of(node->prefix, i))
				return value;
		if (!node->flags)
			value = node->prefix + world->trie.size;
		node = i < nr_bits ? node->children[bit_of(key, i)] : NULL;
	}
	return value;
}
