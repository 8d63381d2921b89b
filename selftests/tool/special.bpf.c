// SPDX-License-Identifier: GPL-2.0
/* For --maps-from: what cannot be copied, or not wholly. */
#include "maps.h"

struct timed {
	__u32 word;
	struct bpf_timer timer;
};

struct {
	FIELDS(HASH, 4, struct timed);
} timers SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_QUEUE);
	__uint(max_entries, 4);
	__type(value, __u32);
} queue SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_BLOOM_FILTER);
	__uint(max_entries, 4);
	__type(value, __u32);
} bloom SEC(".maps");

MAP(sockets, XSKMAP, 4);
/* These have the names of maps in rules.bpf.c, but other shapes. */
MAP(lru, ARRAY, 4);

struct {
	FIELDS(HASH, 4, __u64);
} hash SEC(".maps");

SEC("xdp")
int with_special(struct xdp_md *ctx)
{
	__u32 word = 0;

	bpf_map_peek_elem(&queue, &word);
	bpf_map_peek_elem(&bloom, &word);
	bpf_redirect_map(&sockets, 0, 0);
	return lookup(&timers, 1) + lookup(&lru, 0) + lookup(&hash, 0);
}
