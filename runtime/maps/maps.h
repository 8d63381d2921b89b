/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's hash tables and LPM tries, whose structures are private to it. */
#ifndef REJIT_MAPS_H
#define REJIT_MAPS_H

#include <linux/uaccess.h>

#include "runtime/kernel/kernel.h"

/* Longer keys keep the call: little of their lookup is overhead. */
#define REJIT_MAX_HASH_KEY	64
#define REJIT_MAX_TRIE_KEY	28

/* Offsets and sizes, in bytes. */
enum rejit_hash_fact {
	REJIT_TABLE_BUCKETS,
	REJIT_TABLE_NR_BUCKETS,
	REJIT_TABLE_ELEM_SIZE,
	REJIT_TABLE_SEED,
	REJIT_BUCKET_SIZE,
	REJIT_ELEM_HASH,
	REJIT_ELEM_KEY,
	REJIT_ELEM_REF,
	REJIT_NR_HASH_FACTS
};

/* What has changed within stable series, and shows in no type. A probe tries each set. */
enum rejit_hash_trait {
	REJIT_HASHES_BYTES	= BIT(0),	/* even where the key is made of words */
	REJIT_PACKS_POINTER	= BIT(1),	/* a per-CPU pointer follows the key unpadded */
	REJIT_NR_HASH_VARIANTS	= BIT(2),
};

struct rejit_hash_layout {
	u32 facts[REJIT_NR_HASH_FACTS];
	u8 traits;
};

/* Offsets, in bytes. */
enum rejit_trie_fact {
	REJIT_TRIE_ROOT,
	REJIT_NODE_CHILDREN,
	REJIT_NODE_LENGTH,
	REJIT_NODE_FLAGS,
	REJIT_NODE_PREFIX,
	REJIT_NR_TRIE_FACTS
};

/* A node starts with an rcu_head, or it does not. */
#define REJIT_NR_TRIE_VARIANTS	2

/* Reads an object that may not be there. */
#define rejit_peek(into, address) \
	(!copy_from_kernel_nofault(into, (const void *)(unsigned long)(address), sizeof(*(into))))

static inline bool rejit_hash_is_percpu(const struct bpf_map *map)
{
	return map->map_type == BPF_MAP_TYPE_PERCPU_HASH ||
	       map->map_type == BPF_MAP_TYPE_LRU_PERCPU_HASH;
}

static inline bool rejit_hash_is_lru(const struct bpf_map *map)
{
	return map->map_type == BPF_MAP_TYPE_LRU_HASH ||
	       map->map_type == BPF_MAP_TYPE_LRU_PERCPU_HASH;
}

/* What follows an element's header. */
static inline u32 rejit_hash_payload(const struct bpf_map *map)
{
	return round_up(map->key_size, 8) +
	       (rejit_hash_is_percpu(map) ? sizeof(void *) : round_up(map->value_size, 8));
}

/* hash_test.c: those that return an int give -EPROTO if what they see contradicts @layout. */
struct bpf_map *rejit_test_map(const struct bpf_map *model, u32 max_entries, u32 value_size);
struct rejit_hash_table rejit_hash_shape(const struct rejit_hash_layout *layout,
					 const struct bpf_map *map);
int rejit_hash_read(const struct rejit_hash_layout *layout, const struct bpf_map *map,
		    struct rejit_hash_table *table);
int rejit_hash_test(const struct rejit_hash_layout *layout, const struct bpf_map *model);

/* hash_layout.c */
int rejit_hash_layout_from_map(struct rejit_hash_layout *layout, const struct bpf_map *model);

/* trie.c: likewise */
void rejit_trie_layout(u32 *facts, unsigned int variant);
struct rejit_trie rejit_trie_of(const u32 *facts, const struct bpf_map *map);
int rejit_trie_test(const u32 *facts, const struct bpf_map *model);

/* trust.c */
int rejit_describe_search(const struct bpf_map *map, bool is_template, struct rejit_map *shape);
void rejit_describe_inline_hash(struct rejit_status *status);

#endif /* REJIT_MAPS_H */
