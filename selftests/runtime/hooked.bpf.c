// SPDX-License-Identifier: GPL-2.0
/* A program that can be hooked, and the hooks. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

__u32 hook_runs;

__noinline int slot(int length)
{
	return length + 1;
}

SEC("tc")
int target(struct __sk_buff *skb)
{
	return slot(skb->len) + 1;
}

SEC("freplace")
int replacement(int length)
{
	hook_runs++;
	return length + 1;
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
