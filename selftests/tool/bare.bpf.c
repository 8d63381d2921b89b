// SPDX-License-Identifier: GPL-2.0
/* No section is named, so libbpf would take both functions for subprograms. */
#include <linux/bpf.h>

__attribute__((noinline)) int twice(int number)
{
	return 2 * number;
}

int doubled(struct __sk_buff *skb)
{
	return twice(skb->len);
}
