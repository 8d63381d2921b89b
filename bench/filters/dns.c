// SPDX-License-Identifier: GPL-2.0
/* A byte loop: check the name in a DNS query, and stamp the packet with its hash. */
#include "filter.h"

#define DNS_PORT	53
#define DNS_HEADER	12
#define MAX_NAME	64

#define FNV_BASIS	0x811c9dc5
#define FNV_PRIME	0x01000193

FILTER(dns)
{
	void *end = PACKET_END(ctx);
	struct iphdr *ip = plain_ipv4(PACKET_START(ctx), end, IPPROTO_UDP);
	__u32 hash = FNV_BASIS;
	struct udphdr *udp;
	__u8 *name;

	if (!ip)
		return XDP_PASS;
	udp = (void *)(ip + 1);
	name = (void *)(udp + 1) + DNS_HEADER;
	if ((void *)name > end || udp->dest != bpf_htons(DNS_PORT))
		return XDP_PASS;

#pragma nounroll
	for (int i = 0; i < MAX_NAME && (void *)(name + 1) <= end; i++) {
		__u8 byte = *name++;

		if (!byte) {
			ip->id = hash ^ hash >> 16;
			return XDP_TX;
		}
		if (byte > '~')
			break;
		if (byte >= 'A' && byte <= 'Z')
			byte += 'a' - 'A';
		hash = (hash ^ byte) * FNV_PRIME;
	}
	return XDP_DROP;
}
