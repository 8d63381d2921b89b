// SPDX-License-Identifier: GPL-2.0
/* A subprogram in its program's section, and so nothing in .text. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

SEC("tc")
static __noinline int thrice(int number)
{
	return 3 * number;
}

SEC("tc")
int tripled(struct __sk_buff *skb)
{
	return thrice(skb->len);
}
