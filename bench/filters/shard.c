// SPDX-License-Identifier: GPL-2.0
/* Packed headers, 64-bit products and remainders: choose a server, and address it. */
#include "filter.h"

#define NR_SERVERS	37
#define NR_QUEUES	6

struct headers {
	struct ethhdr eth;
	struct iphdr ip;
	__be16 source, dest;
} __attribute__((packed));

static __always_inline __u64 mix(__u64 x)
{
	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
	x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
	return x ^ x >> 31;
}

FILTER(shard)
{
	struct headers *h = PACKET_START(ctx);
	__u64 mac = 0, hash;

	if ((void *)(h + 1) > PACKET_END(ctx) || h->eth.h_proto != bpf_htons(ETH_P_IP))
		return XDP_PASS;
	if (h->ip.protocol != IPPROTO_TCP && h->ip.protocol != IPPROTO_UDP)
		return XDP_PASS;

	for (int i = 0; i < ETH_ALEN; i++)
		mac = mac << 8 | h->eth.h_source[i];
	hash = mix(mac);
	hash = mix(hash ^ ((__u64)bpf_ntohl(h->ip.saddr) << 32 | bpf_ntohl(h->ip.daddr)));
	hash = mix(hash + ((__u32)bpf_ntohs(h->source) << 16 | bpf_ntohs(h->dest)));

	h->eth.h_dest[4] = (__u32)(hash >> 32) % NR_QUEUES;
	h->eth.h_dest[5] = (__u32)hash % NR_SERVERS;
	h->ip.daddr = bpf_htonl(IP(10, 1, 0, 0) | (hash >> 20 & 0xfff));
	return XDP_TX;
}
