// SPDX-License-Identifier: GPL-2.0
/*
 * The layout that each known series gives its hash tables, and the one that BTF
 * reports. The structures below stand for those of kernel/bpf/hashtab.c, so that
 * the compiler works out the offsets for this configuration. None is ever used to
 * access memory, and nothing here is believed until a probe has confirmed it.
 */

#include <linux/bpf_mem_alloc.h>
#include <linux/percpu_counter.h>

#include "runtime/maps/maps.h"

#if REJIT_SINCE_7_3
#include <asm/rqspinlock.h>
#define table_lock_t	rqspinlock_t
#else
#define table_lock_t	raw_spinlock_t
#endif

struct table_bucket {
	void *first;
	table_lock_t lock;
};

struct lru_lists {
	struct list_head heads[3];
	unsigned int counts[2];
	void *rotation;
	table_lock_t lock ____cacheline_aligned_in_smp;
};

struct lru_state {
	struct {
		struct lru_lists lists;
		void *local;
	};
	void *eviction[2];
	unsigned int tuning[REJIT_SINCE_6_12 ? 3 : 2];
	bool percpu;
};

struct table {
	struct bpf_map map;
	struct bpf_mem_alloc allocators[2];
	struct table_bucket *buckets;
	void *preallocated;
	struct lru_state lru;
	void *spares;
#if !REJIT_SINCE_6_12
	struct percpu_counter percpu_count;
#endif
	atomic_t count;
	bool counts_by_cpu;
	u32 nr_buckets;
	u32 elem_size;
	u32 seed;
};

struct table_elem {
	void *links[2];
	struct {
		struct list_head node;
		u16 cpu;
		u8 list;
		u8 ref;
#if REJIT_SINCE_7_3
		u8 to_be_freed;
#endif
	} lru;
	u32 hash;
	u8 key[] __aligned(8);
};

const struct rejit_hash_layout rejit_expected_hash_layout = { {
	[REJIT_TABLE_BUCKETS]		= offsetof(struct table, buckets),
	[REJIT_TABLE_NR_BUCKETS]	= offsetof(struct table, nr_buckets),
	[REJIT_TABLE_ELEM_SIZE]		= offsetof(struct table, elem_size),
	[REJIT_TABLE_SEED]		= offsetof(struct table, seed),
	[REJIT_BUCKET_SIZE]		= sizeof(struct table_bucket),
	[REJIT_ELEM_HASH]		= offsetof(struct table_elem, hash),
	[REJIT_ELEM_KEY]		= offsetof(struct table_elem, key),
	[REJIT_ELEM_REF]		= offsetof(struct table_elem, lru.ref),
} };

static int read_facts(const struct rejit_btf *btf, u32 *facts)
{
	const struct btf_type *table = rejit_btf_struct(btf, "bpf_htab");
	const struct btf_type *elem = rejit_btf_struct(btf, "htab_elem");
	const struct btf_type *bucket = rejit_btf_follow(btf, table, "buckets");
	const struct btf_type *lru = rejit_btf_follow(btf, elem, "lru_node");
	u32 ref = rejit_btf_offset(btf, lru, "ref");

	if (ref == U32_MAX || rejit_btf_offset(btf, table, "map") ||
	    rejit_btf_offset(btf, bucket, "head") || rejit_btf_offset(btf, elem, "hash_node"))
		return -EPROTO;

	facts[REJIT_TABLE_BUCKETS] = rejit_btf_offset(btf, table, "buckets");
	facts[REJIT_TABLE_NR_BUCKETS] = rejit_btf_offset(btf, table, "n_buckets");
	facts[REJIT_TABLE_ELEM_SIZE] = rejit_btf_offset(btf, table, "elem_size");
	facts[REJIT_TABLE_SEED] = rejit_btf_offset(btf, table, "hashrnd");
	facts[REJIT_BUCKET_SIZE] = bucket->size;
	facts[REJIT_ELEM_HASH] = rejit_btf_offset(btf, elem, "hash");
	facts[REJIT_ELEM_KEY] = rejit_btf_offset(btf, elem, "key");
	facts[REJIT_ELEM_REF] = rejit_btf_offset(btf, elem, "lru_node") + ref;
	return 0;
}

/* Returns -EPROTO if the BTF describes structures of another shape altogether. */
int rejit_hash_layout_from_btf(struct rejit_hash_layout *layout)
{
	struct rejit_btf *btf = rejit_btf_open();
	int err;

	if (IS_ERR(btf))
		return PTR_ERR(btf);
	err = read_facts(btf, layout->facts);
	rejit_btf_close(btf);
	return err;
}
