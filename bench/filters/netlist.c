// SPDX-License-Identifier: GPL-2.0
/* 60 networks of different sizes, each with a verdict. The first that has the source wins. */
#include "rules.h"

#define MASK(n)		(~0U << (4 + (n) % 17))
#define NETWORK(n)	(source & MASK(n)) == (NOISE(n) & MASK(n)) ? ((n) % 3 ? XDP_DROP : XDP_TX) :

FILTER(netlist)
{
	struct iphdr *ip = plain_ipv4(PACKET_START(ctx), PACKET_END(ctx), IPPROTO_TCP);
	__u32 source;

	if (!ip)
		return XDP_DROP;
	source = bpf_ntohl(ip->saddr);
	return SIXTY(NETWORK, 0) XDP_PASS;
}
