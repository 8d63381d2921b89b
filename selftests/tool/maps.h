/* SPDX-License-Identifier: GPL-2.0 */
/* For the objects that test how "rejit compare" makes and fills maps. */
#ifndef SELFTESTS_TOOL_MAPS_H
#define SELFTESTS_TOOL_MAPS_H

#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define FIELDS(kind, entries, value_type)	\
	__uint(type, BPF_MAP_TYPE_##kind);	\
	__uint(max_entries, entries);		\
	__type(key, __u32);			\
	__type(value, value_type)

#define MAP(name, kind, entries)	struct { FIELDS(kind, entries, __u32); } name SEC(".maps")

/* The first word of a value, or 0. */
static __always_inline __u32 lookup(void *map, __u32 key)
{
	__u32 *value = map ? bpf_map_lookup_elem(map, &key) : NULL;

	return value ? *value : 0;
}

static __always_inline void *inner_map(void *outer, __u32 key)
{
	return bpf_map_lookup_elem(outer, &key);
}

/* In the IP header. miscompile.c changes the first. */
#define TOS	15
#define ID	18

static __always_inline __u32 byte_at(struct xdp_md *ctx, const int offset)
{
	__u8 *data = (void *)(long)ctx->data;

	return data + offset + 1 > (__u8 *)(long)ctx->data_end ? 0 : data[offset];
}

char LICENSE[] SEC("license") = "GPL";

#endif /* SELFTESTS_TOOL_MAPS_H */
