// SPDX-License-Identifier: GPL-2.0
/* Stateless source NAT: each inside host owns a block of the public address's ports. */
#include "filter.h"

#define INSIDE		IP(198, 51, 100, 0)
#define PUBLIC		IP(203, 0, 113, 1)

static __always_inline __u16 fold(__u32 sum)
{
	sum = (sum & 0xffff) + (sum >> 16);
	return ~(sum + (sum >> 16));
}

/* What replacing a word adds to a checksum; see RFC 1624. */
static __always_inline __u32 difference(__u32 old, __u32 new)
{
	return (~old >> 16) + (~old & 0xffff) + (new >> 16) + (new & 0xffff);
}

static __always_inline __u16 header_checksum(const struct iphdr *ip)
{
	const __u16 __attribute__((may_alias)) *word = (const void *)ip;
	__u32 sum = 0;

#pragma unroll
	for (int i = 0; i < sizeof(*ip) / 2; i++)
		sum += word[i];
	return fold(sum);
}

static __always_inline void swap_addresses(struct ethhdr *eth)
{
	__u8 dest[ETH_ALEN];

	__builtin_memcpy(dest, eth->h_dest, ETH_ALEN);
	__builtin_memcpy(eth->h_dest, eth->h_source, ETH_ALEN);
	__builtin_memcpy(eth->h_source, dest, ETH_ALEN);
}

FILTER(nat)
{
	struct ethhdr *eth = PACKET_START(ctx);
	void *end = PACKET_END(ctx);
	struct iphdr *ip = plain_ipv4(eth, end, IPPROTO_TCP);
	struct tcphdr *tcp;
	__u32 host, sum;
	__be16 port;

	if (!ip)
		return XDP_PASS;
	tcp = (void *)(ip + 1);
	host = bpf_ntohl(ip->saddr) - INSIDE;
	if ((void *)(tcp + 1) > end || host > 250 || ip->ttl <= 1)
		return XDP_PASS;

	port = bpf_htons(1024 + host * 256 + (bpf_ntohs(tcp->source) & 255));
	sum = (__u16)~tcp->check + difference(ip->saddr, bpf_htonl(PUBLIC));
	tcp->check = fold(sum + (__u16)~tcp->source + port);
	tcp->source = port;

	ip->saddr = bpf_htonl(PUBLIC);
	ip->ttl--;
	ip->check = 0;
	ip->check = header_checksum(ip);
	swap_addresses(eth);
	return XDP_TX;
}
