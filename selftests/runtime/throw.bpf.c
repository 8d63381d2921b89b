// SPDX-License-Identifier: GPL-2.0
/* An exception from a subprogram. A packet has 64 bytes, so the second call throws. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

extern void bpf_throw(__u64 cookie) __ksym;

static __attribute__((noinline)) int at_most(__u32 limit, __u32 length)
{
	if (length > limit)
		bpf_throw(length - limit);
	return length;
}

SEC("tc")
int throw(struct __sk_buff *skb)
{
	return at_most(100, skb->len) + at_most(50, skb->len);
}

SEC("freplace")
long thrower(struct __sk_buff *skb)
{
	bpf_throw(skb->len + 1);
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
