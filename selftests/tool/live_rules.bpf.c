// SPDX-License-Identifier: GPL-2.0
/* The same object as its loader would leave it, and a program from elsewhere. */
#define LIVE	1
#include "rules.bpf.c"

SEC("xdp")
int stranger(struct xdp_md *ctx)
{
	return 0;
}
