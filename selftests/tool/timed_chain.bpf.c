// SPDX-License-Identifier: GPL-2.0
/* For "rejit measure": a chain whose gain is all its target's. */
#include <linux/bpf.h>
#include <linux/pkt_cls.h>
#include <bpf/bpf_helpers.h>

SEC("tc")
int timed_member(struct __sk_buff *skb)
{
	volatile __u32 sum = skb->ifindex;

#pragma unroll
	for (int i = 0; i < 500; i++)
		sum += i;
	return sum ? TC_ACT_OK : TC_ACT_SHOT;
}

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__array(values, int (struct __sk_buff *));
} timed_members SEC(".maps") = { .values = { timed_member } };

SEC("tc")
int timed_root(struct __sk_buff *skb)
{
	bpf_tail_call(skb, &timed_members, 0);
	return TC_ACT_SHOT;
}

char LICENSE[] SEC("license") = "GPL";
