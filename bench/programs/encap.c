// SPDX-License-Identifier: GPL-2.0
/* IP-in-IP encapsulation in XDP, with the helpers that add space and sum a header. */
#include "../filters/filter.h"

#include <bpf/bpf_helpers.h>

FILTER(encap)
{
	struct iphdr *inner = plain_ipv4(PACKET_START(ctx), PACKET_END(ctx), IPPROTO_TCP), *outer;
	struct ethhdr *eth;
	__u32 sum;

	if (!inner || bpf_xdp_adjust_head(ctx, -(int)sizeof(*outer)))
		return XDP_PASS;
	eth = PACKET_START(ctx);
	outer = (void *)(eth + 1);
	inner = outer + 1;
	if ((void *)(inner + 1) > PACKET_END(ctx))
		return XDP_DROP;

	*eth = *((struct ethhdr *)inner - 1);
	*outer = (struct iphdr){
		.version = 4, .ihl = sizeof(*outer) / 4, .ttl = 64, .protocol = IPPROTO_IPIP,
		.tot_len = bpf_htons(bpf_ntohs(inner->tot_len) + sizeof(*outer)),
		.saddr = inner->daddr, .daddr = bpf_htonl(IP(192, 0, 2, 81)),
	};
	sum = bpf_csum_diff(NULL, 0, (__be32 *)outer, sizeof(*outer), 0);
	sum = (sum & 0xffff) + (sum >> 16);
	outer->check = ~(sum + (sum >> 16));
	return XDP_TX;
}
