// SPDX-License-Identifier: GPL-2.0
/* Like extended.bpf.c, but its slots take a number, so that it loads without the kernel's BTF. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

long answer;

__noinline long first(__u32 length)
{
	return length / 64;
}

__noinline long second(__u32 length)
{
	return length / 63;
}

SEC("tc")
int dispatcher(struct __sk_buff *skb)
{
	return first(skb->len) | second(skb->len) << 8;
}

SEC("freplace")
long member(__u32 length)
{
	return answer + length - 64;
}

char LICENSE[] SEC("license") = "GPL";
