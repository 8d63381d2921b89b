// SPDX-License-Identifier: GPL-2.0
/* No section is named, so libbpf would take both functions for subprograms. */
#include <linux/bpf.h>

int factor = 2;

__attribute__((noinline)) int multiply(int number)
{
	return factor * number;
}

int doubled(struct __sk_buff *skb)
{
	return multiply(skb->len) + factor - 2;
}
