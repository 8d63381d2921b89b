// SPDX-License-Identifier: GPL-2.0
/* For "rejit measure" and "rejit list". No program's work depends on the packet. */
#include <linux/bpf.h>
#include <linux/pkt_cls.h>
#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 2);
	__type(key, __u32);
	__type(value, __u8[262144]);
} blocks SEC(".maps");

/*
 * The optimiser keeps in a register what a JIT stores and loads. The gain must be more
 * than what an emulator spends on reading the clock, or a busy host hides it.
 */
SEC("xdp")
int timed_gains(struct xdp_md *ctx)
{
	volatile __u32 sum = ctx->rx_queue_index;

#pragma unroll
	for (int i = 0; i < 2000; i++)
		sum += i;
	return sum ? XDP_PASS : XDP_DROP;
}

/* Nearly all its time is the kernel's, whichever engine calls that. */
SEC("tc")
int timed_alike(struct __sk_buff *skb)
{
	__u32 from = 0, to = 1;
	void *block = bpf_map_lookup_elem(&blocks, &from);

	if (block)
		bpf_map_update_elem(&blocks, &to, block, BPF_ANY);
	return TC_ACT_OK;
}

SEC("cgroup_skb/egress")
int timed_idle(struct __sk_buff *skb)
{
	return 1;
}

SEC("action")
int timed_action(struct __sk_buff *skb)
{
	return TC_ACT_OK;
}

char LICENSE[] SEC("license") = "GPL";
