// SPDX-License-Identifier: GPL-2.0
/* A load balancer: MurmurHash3 of an IPv6 flow picks the next hop's MAC address. */
#include "filter.h"

#define SEED		0x2f6e2b1
#define NR_SERVERS	13

static __always_inline __u32 rotate(__u32 word, int bits)
{
	return word << bits | word >> (32 - bits);
}

static __always_inline __u32 absorb(__u32 hash, __u32 word)
{
	hash ^= rotate(word * 0xcc9e2d51, 15) * 0x1b873593;
	return rotate(hash, 13) * 5 + 0xe6546b64;
}

static __always_inline __u32 finish(__u32 hash)
{
	hash = (hash ^ hash >> 16) * 0x85ebca6b;
	hash = (hash ^ hash >> 13) * 0xc2b2ae35;
	return hash ^ hash >> 16;
}

FILTER(flowhash)
{
	struct ethhdr *eth = PACKET_START(ctx);
	struct ipv6hdr *ip = (void *)(eth + 1);
	struct udphdr *ports = (void *)(ip + 1);
	__u32 hash = SEED;

	if ((void *)(ports + 1) > PACKET_END(ctx) || eth->h_proto != bpf_htons(ETH_P_IPV6))
		return XDP_PASS;
	if (ip->nexthdr != IPPROTO_TCP && ip->nexthdr != IPPROTO_UDP)
		return XDP_PASS;

#pragma unroll
	for (int i = 0; i < 4; i++) {
		hash = absorb(hash, ip->saddr.in6_u.u6_addr32[i]);
		hash = absorb(hash, ip->daddr.in6_u.u6_addr32[i]);
	}
	hash = absorb(hash, (__u32)ports->source << 16 | ports->dest);
	hash = finish(hash ^ ip->nexthdr);

	eth->h_dest[3] = hash >> 24;
	eth->h_dest[4] = hash >> 16;
	eth->h_dest[5] = hash % NR_SERVERS;
	return XDP_TX;
}
