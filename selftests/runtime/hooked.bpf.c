// SPDX-License-Identifier: GPL-2.0
/* A program that can be hooked, and the hooks. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

__u32 hook_runs;

/* Never set, so the verifier removes this function, and gives the next its number. */
const volatile int never;

static __noinline int dead(int length)
{
	return length * 3;
}

__noinline int slot(int length)
{
	return length + 1;
}

SEC("tc")
int target(struct __sk_buff *skb)
{
	if (never)
		return dead(skb->len);
	return slot(skb->len) + 1;
}

SEC("freplace")
int replacement(int length)
{
	hook_runs++;
	return length + 1;
}

SEC("freplace")
int new_target(struct __sk_buff *skb)
{
	hook_runs++;
	return skb->len + 2;
}

SEC("fentry")
int on_entry(void *ctx)
{
	hook_runs++;
	return 0;
}

SEC("fexit")
int on_exit(void *ctx)
{
	hook_runs++;
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
