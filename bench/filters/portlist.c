// SPDX-License-Identifier: GPL-2.0
/* 80 ports or ranges of ports, each with a verdict. */
#include "rules.h"

#define FIRST(n)	(1024 + NOISE(n) % 60000)
#define LAST(n)		(FIRST(n) + ((n) % 4 ? 0 : (n)))
#define PORTS(n)	port >= FIRST(n) && port <= LAST(n) ? ((n) % 3 ? XDP_DROP : XDP_TX) :

FILTER(portlist)
{
	struct iphdr *ip = plain_ipv4(PACKET_START(ctx), PACKET_END(ctx), IPPROTO_TCP);
	struct tcphdr *tcp = (void *)(ip + 1);
	__u16 port;

	if (!ip || (void *)(tcp + 1) > PACKET_END(ctx))
		return XDP_DROP;
	port = bpf_ntohs(tcp->dest);
	return SIXTY(PORTS, 0) TWENTY(PORTS, 60) XDP_PASS;
}
