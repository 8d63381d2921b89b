// SPDX-License-Identifier: GPL-2.0
/* A firewall: skip VLAN tags and IP options, then take the first rule that matches. */
#include "filter.h"

#define MAX_TAGS	2

struct vlan_tag {
	__be16 tci;
	__be16 protocol;
};

#define IN(address, a, b, c, d, bits)	(((address) & ~0U << (32 - (bits))) == IP(a, b, c, d))
#define TCP(first, last)	(protocol == IPPROTO_TCP && port >= (first) && port <= (last))
#define UDP(first, last)	(protocol == IPPROTO_UDP && port >= (first) && port <= (last))

static __always_inline int judge(__u32 source, __u32 dest, __u8 protocol, __u16 port)
{
	if (IN(source, 127, 0, 0, 0, 8) || IN(source, 224, 0, 0, 0, 4))
		return XDP_DROP;
	if (IN(source, 203, 0, 113, 0, 24) || TCP(135, 139))
		return XDP_DROP;
	if (IN(dest, 192, 0, 2, 53, 32) && UDP(53, 53))
		return XDP_PASS;
	if (IN(source, 198, 51, 100, 0, 24) && IN(dest, 192, 0, 2, 0, 24) && TCP(22, 22))
		return XDP_PASS;
	if (IN(dest, 192, 0, 2, 128, 25) && UDP(5060, 5061))
		return XDP_PASS;
	if (IN(source, 198, 18, 0, 0, 15) && port < 1024)
		return XDP_DROP;
	if (IN(dest, 192, 0, 2, 25, 32) && TCP(25, 25))
		return XDP_PASS;
	if (IN(dest, 192, 0, 2, 0, 28) && TCP(8000, 8099))
		return XDP_PASS;
	if (IN(dest, 192, 0, 2, 0, 24) && TCP(443, 443))
		return XDP_PASS;
	return XDP_DROP;
}

FILTER(acl)
{
	struct ethhdr *eth = PACKET_START(ctx);
	struct vlan_tag *tag = (void *)(eth + 1);
	void *end = PACKET_END(ctx);
	struct udphdr *ports;
	struct iphdr *ip;
	__be16 type;

	if ((void *)tag > end)
		return XDP_DROP;
	type = eth->h_proto;
#pragma unroll
	for (int i = 0; i < MAX_TAGS; i++) {
		if (type != bpf_htons(ETH_P_8021Q) && type != bpf_htons(ETH_P_8021AD))
			break;
		if ((void *)(tag + 1) > end)
			return XDP_DROP;
		type = tag++->protocol;
	}

	ip = (void *)tag;
	if (type != bpf_htons(ETH_P_IP) || (void *)(ip + 1) > end || ip->ihl < 5 ||
	    (ip->frag_off & bpf_htons(IP_FRAGMENT)))
		return XDP_DROP;
	ports = (void *)ip + ip->ihl * 4;
	if ((void *)(ports + 1) > end)
		return XDP_DROP;
	return judge(bpf_ntohl(ip->saddr), bpf_ntohl(ip->daddr), ip->protocol,
		     bpf_ntohs(ports->dest));
}
