// SPDX-License-Identifier: GPL-2.0
/* Source NAT in tc, with the helpers that store bytes and amend checksums. */
#include "../filters/filter.h"

#include <bpf/bpf_helpers.h>
#include <linux/pkt_cls.h>

#define IP_AT(field)	(ETH_HLEN + offsetof(struct iphdr, field))
#define TCP_AT(field)	(ETH_HLEN + sizeof(struct iphdr) + offsetof(struct tcphdr, field))

SEC("tc") int masquerade(struct __sk_buff *skb)
{
	struct iphdr *ip = plain_ipv4(PACKET_START(skb), PACKET_END(skb), IPPROTO_TCP);
	__be32 address = bpf_htonl(IP(203, 0, 113, 1)), old_address;
	struct tcphdr *tcp = (void *)(ip + 1);
	__be16 port, old_port;

	if (!ip || (void *)(tcp + 1) > PACKET_END(skb))
		return TC_ACT_OK;
	old_address = ip->saddr;
	old_port = tcp->source;
	port = old_port ^ bpf_htons(0x1234);
	if (bpf_l4_csum_replace(skb, TCP_AT(check), old_address, address, BPF_F_PSEUDO_HDR | 4) ||
	    bpf_l3_csum_replace(skb, IP_AT(check), old_address, address, 4) ||
	    bpf_skb_store_bytes(skb, IP_AT(saddr), &address, sizeof(address), 0) ||
	    bpf_l4_csum_replace(skb, TCP_AT(check), old_port, port, 2) ||
	    bpf_skb_store_bytes(skb, TCP_AT(source), &port, sizeof(port), 0))
		return TC_ACT_SHOT;
	return TC_ACT_PIPE;
}
