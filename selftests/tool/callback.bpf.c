// SPDX-License-Identifier: GPL-2.0
/* A program with a callback, which 32-bit ARM's kernel does not load by itself. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define NR_COUNTERS	4

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, NR_COUNTERS);
	__type(key, __u32);
	__type(value, __u32);
} counters SEC(".maps");

static long count_zero(void *map, __u32 *key, __u32 *counter, __u32 *zeros)
{
	*zeros += !*counter;
	return 0;
}

SEC("xdp")
int count_zeros(struct xdp_md *ctx)
{
	__u32 zeros = 0;

	bpf_for_each_map_elem(&counters, count_zero, &zeros, 0);
	return zeros == NR_COUNTERS ? XDP_PASS : XDP_DROP;
}

char LICENSE[] SEC("license") = "GPL";
