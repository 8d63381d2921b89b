// SPDX-License-Identifier: GPL-2.0
/* Drop what comes from, or goes to, any of 100 hosts. */
#include "rules.h"

#define HOST(n)		|| address == bpf_htonl(NOISE(n))

static __always_inline bool is_listed(__be32 address)
{
	return false SIXTY(HOST, 0) TWENTY(HOST, 60) TWENTY(HOST, 80);
}

FILTER(hostlist)
{
	struct iphdr *ip = plain_ipv4(PACKET_START(ctx), PACKET_END(ctx), IPPROTO_TCP);

	return !ip || is_listed(ip->saddr) || is_listed(ip->daddr) ? XDP_DROP : XDP_PASS;
}
