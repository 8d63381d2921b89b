// SPDX-License-Identifier: GPL-2.0
/* Copies and a summing loop: send a segment back, with a new IP checksum. */
#include "filter.h"

static __always_inline __u16 checksum(const struct iphdr *ip)
{
	const __u16 *words = (const __u16 *)ip;
	__u64 sum = 0;

	for (int i = 0; i < sizeof(*ip) / sizeof(*words); i++)
		sum += words[i];
	for (int i = 0; i < 4; i++)
		if (sum >> 16)
			sum = (sum & 0xffff) + (sum >> 16);
	return ~sum;
}

FILTER(reflect)
{
	struct ethhdr *eth = PACKET_START(ctx);
	void *end = PACKET_END(ctx);
	struct iphdr *ip = plain_ipv4(eth, end, IPPROTO_TCP);
	struct tcphdr *tcp = (void *)(ip + 1);
	__u8 mac[ETH_ALEN];
	__be32 address;
	__be16 port;

	if (!ip || (void *)(tcp + 1) > end)
		return XDP_PASS;
	if (ip->ttl <= 1)
		return XDP_DROP;

	__builtin_memcpy(mac, eth->h_source, ETH_ALEN);
	__builtin_memcpy(eth->h_source, eth->h_dest, ETH_ALEN);
	__builtin_memcpy(eth->h_dest, mac, ETH_ALEN);
	address = ip->saddr;
	ip->saddr = ip->daddr;
	ip->daddr = address;
	port = tcp->source;
	tcp->source = tcp->dest;
	tcp->dest = port;
	tcp->ack_seq = bpf_htonl(bpf_ntohl(tcp->seq) + 1);
	tcp->rst = 1;

	ip->ttl--;
	ip->check = 0;
	ip->check = checksum(ip);
	return XDP_TX;
}
