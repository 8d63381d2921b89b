// SPDX-License-Identifier: GPL-2.0
/* A structure on the stack, and 32-bit rotations: hash a flow twice. */
#include "filter.h"

struct flow {
	__u32 source, dest;
	__u16 ports[2];
	__u8 protocol;
};

static __always_inline __u32 rotate(__u32 x, unsigned int count)
{
	return x << count | x >> (32 - count);
}

static __always_inline __u32 hash_flow(const struct flow *flow, __u32 seed)
{
	__u32 a = flow->source + seed, b = flow->dest + seed;
	__u32 c = (flow->ports[0] << 16 | flow->ports[1]) + flow->protocol;

	for (int round = 0; round < 2; round++) {
		c = (c ^ b) - rotate(b, 13);
		a = (a ^ c) - rotate(c, 9);
		b = (b ^ a) - rotate(a, 23);
	}
	return b ^ c;
}

FILTER(spread)
{
	struct ethhdr *eth = PACKET_START(ctx);
	struct iphdr *ip = (void *)(eth + 1);
	void *end = PACKET_END(ctx);
	struct flow flow = { };
	__u32 first, second;
	struct udphdr *ports;

	if ((void *)(ip + 1) > end || eth->h_proto != bpf_htons(ETH_P_IP) || ip->ihl < 5)
		return XDP_PASS;
	flow.source = ip->saddr;
	flow.dest = ip->daddr;
	flow.protocol = ip->protocol;
	ports = (void *)ip + ip->ihl * 4;
	if (flow.protocol == IPPROTO_TCP || flow.protocol == IPPROTO_UDP) {
		if ((void *)(ports + 1) > end)
			return XDP_DROP;
		flow.ports[0] = bpf_ntohs(ports->source);
		flow.ports[1] = bpf_ntohs(ports->dest);
	}
	first = hash_flow(&flow, 0x9e3779b9) & 0xff;
	second = hash_flow(&flow, 0x7f4a7c15) & 0xff;
	eth->h_dest[5] = first < second ? first : second;
	return XDP_TX;
}
