// SPDX-License-Identifier: GPL-2.0
/* Maps of which three whole copies would not fit in a guest. */
#include "maps.h"

struct page {
	__u32 words[1024];
};

/* 96 MiB, which a 32-bit ARM kernel has the address space for only twice. */
MAP(table, ARRAY, 12 << 20);
MAP(flows, LRU_HASH, 16 << 20);

struct {
	FIELDS(PERCPU_ARRAY, 2500, struct page);
} pages SEC(".maps");

static __always_inline __u32 add(void *map, __u32 key, __u32 amount)
{
	__u32 *value = bpf_map_lookup_elem(map, &key);

	return value ? *value += amount : 0;
}

static __always_inline __u32 number_of(struct xdp_md *ctx)
{
	return byte_at(ctx, ID) << 8 | byte_at(ctx, ID + 1);
}

/* It returns 1 as long as it sees its own writes to both arrays, and no other copy's. */
SEC("xdp")
int counts(struct xdp_md *ctx)
{
	__u32 number = number_of(ctx);

	add(&table, 1000000, byte_at(ctx, TOS));
	return add(&table, 999999, 1) == number && add(&pages, 2400, 1) == number;
}

SEC("xdp")
int tracks_flows(struct xdp_md *ctx)
{
	__u32 number = number_of(ctx);

	return bpf_map_update_elem(&flows, &number, &number, BPF_NOEXIST);
}
