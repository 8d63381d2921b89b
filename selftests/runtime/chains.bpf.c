// SPDX-License-Identifier: GPL-2.0
/* One program for each &enum link. The test fills the array. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "fallback.h"

struct trace trace;
__u32 atomics SEC(".data");

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 2 * (LINK_DEEP + 1));
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
} slots SEC(".maps");

/* Where the tail call fails, the result says which it was. */
static __always_inline int go(struct __sk_buff *skb, __u32 slot)
{
	bpf_tail_call(skb, &slots, slot);
	return 100 + slot + skb->mark;
}

static __noinline int call(struct __sk_buff *skb, __u32 slot)
{
	return go(skb, slot);
}

static __always_inline int simple(struct __sk_buff *skb, enum link link)
{
	trace_run(&trace, link);
	return go(skb, 2 * link);
}

SEC("tc")
int link_0(struct __sk_buff *skb)
{
	return simple(skb, LINK_STOCK);
}

SEC("tc")
int link_1(struct __sk_buff *skb)
{
	return simple(skb, LINK_ACCELERATED);
}

SEC("tc")
int link_2(struct __sk_buff *skb)
{
	__sync_lock_test_and_set(&atomics, 1);
	return simple(skb, LINK_ATOMIC);
}

SEC("tc")
int link_3(struct __sk_buff *skb)
{
	trace_run(&trace, LINK_CALLS_LAST);
	return call(skb, 2 * LINK_CALLS_LAST);
}

SEC("tc")
int link_4(struct __sk_buff *skb)
{
	__u32 first;

	trace_run(&trace, LINK_CALLS_TWICE);
	first = call(skb, 2 * LINK_CALLS_TWICE);
	return first * 3 + call(skb, 2 * LINK_CALLS_TWICE + 1);
}

SEC("tc")
int link_5(struct __sk_buff *skb)
{
	trace_run(&trace, LINK_END);
	return __sync_lock_test_and_set(&atomics, 1) ? 7 : 7 + skb->mark;
}

/* The helper keeps the buffer on the stack. The verifier allows a caller less than 256 bytes. */
SEC("tc")
int link_6(struct __sk_buff *skb)
{
	__u8 buffer[216];
	__u32 result;

	trace_run(&trace, LINK_DEEP);
	bpf_skb_load_bytes(skb, 0, buffer, sizeof(buffer));
	result = call(skb, 2 * LINK_DEEP);
	return result + bpf_csum_diff(0, 0, (void *)buffer, sizeof(buffer), 0);
}

char LICENSE[] SEC("license") = "GPL";
