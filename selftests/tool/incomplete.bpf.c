// SPDX-License-Identifier: GPL-2.0
/* Definitions that libbpf or the kernel refuses, and that other loaders complete. */
#include "maps.h"

struct event {
	__u64 words[2];
};

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, __u32);
	__type(value, __u32);
	__uint(pinning, 16);
	__uint(a_field_of_its_own, 1);
} sizeless SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
} events SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__type(value, struct event);
} typed_events SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__type(value, struct event);
} ring SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_LPM_TRIE);
	__uint(max_entries, 4);
	__type(key, __u64);
	__type(value, __u32);
} preallocated SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 4);
} calls SEC(".maps");

/* Only the live maps of rules.bpf.c can complete these two. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
} hash SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH_OF_MAPS);
	__type(key, __u32);
} hash_of_maps SEC(".maps");

SEC("xdp")
int completed(struct xdp_md *ctx)
{
	struct event event = {};
	__u32 key = 1, value = 5;

	bpf_perf_event_output(ctx, &events, BPF_F_CURRENT_CPU, &event, sizeof(event));
	bpf_perf_event_output(ctx, &typed_events, BPF_F_CURRENT_CPU, &event, sizeof(event));
	bpf_ringbuf_output(&ring, &event, sizeof(event), 0);
	bpf_map_lookup_elem(&preallocated, &event);
	bpf_tail_call(ctx, &calls, 0);
	bpf_map_update_elem(&sizeless, &key, &value, BPF_ANY);
	return lookup(&sizeless, key);
}

SEC("xdp")
int lacks_a_key(struct xdp_md *ctx)
{
	return lookup(&hash, 6);
}

SEC("xdp")
int lacks_inner_maps(struct xdp_md *ctx)
{
	return lookup(inner_map(&hash_of_maps, 2), 1);
}
