/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's hash tables, whose structures are private to it. */
#ifndef REJIT_MAPS_H
#define REJIT_MAPS_H

#include "runtime/kernel/kernel.h"

/* Longer keys keep the call: little of their lookup is overhead. */
#define REJIT_MAX_HASH_KEY	64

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

/*
 * With @packs_pointer, a per-CPU value's pointer follows the key without padding.
 * That has changed within stable series, and no type shows it: only a probe does.
 */
struct rejit_hash_layout {
	u32 facts[REJIT_NR_HASH_FACTS];
	bool packs_pointer;
};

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

/* hash_layout.c */
extern const struct rejit_hash_layout rejit_expected_hash_layout;

int rejit_hash_layout_from_btf(struct rejit_hash_layout *layout);

/* hash_probe.c: these return -EPROTO if what they see contradicts @layout. */
int rejit_hash_read(const struct rejit_hash_layout *layout, const struct bpf_map *map,
		    struct rejit_hash_table *table);
int rejit_hash_probe(const struct rejit_hash_layout *layout, const struct bpf_map *model);

/* hash.c */
int rejit_describe_hash(const struct bpf_map *map, struct rejit_map *shape);
void rejit_describe_inline_hash(struct rejit_status *status);

#endif /* REJIT_MAPS_H */
