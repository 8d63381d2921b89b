// SPDX-License-Identifier: GPL-2.0
/* A firewall in XDP whose rules are data: a loop tries each entry of a per-CPU array in turn. */
#include "maps.h"

MAP(rules, PERCPU_ARRAY, __u32, struct rule, MAX_RULES, 0);
MAP(blocked_until, LRU_HASH, __be32, __u64, 256, 0);
MAP(packets_from, LRU_HASH, __be32, __u64, 256, 0);
MAP(verdicts, PERCPU_ARRAY, __u32, __u64[XDP_PASS + 1], 1, 0);

struct summary {
	const struct iphdr *ip;
	const struct tcphdr *tcp;
	const struct udphdr *udp;
	__u64 packets;
	__u16 length;
};

static __always_inline bool in_network(__be32 address, __be32 network, __u8 bits)
{
	return !((address ^ network) & bpf_htonl(~0U << (32 - bits)));
}

static __always_inline bool in_range(__u16 value, const __u16 *range)
{
	return value >= range[0] && value <= range[1];
}

static __always_inline bool ports_match(const struct rule *rule, const __be16 *ports)
{
	return (!rule->has_source_ports || in_range(bpf_ntohs(ports[0]), rule->source_ports)) &&
	       (!rule->has_dest_ports || in_range(bpf_ntohs(ports[1]), rule->dest_ports));
}

static __always_inline bool matches(const struct rule *rule, const struct summary *s)
{
	if (rule->has_rate && s->packets < rule->min_packets)
		return false;
	if (rule->has_length && (s->length < rule->min_length || s->length > rule->max_length))
		return false;
	if (rule->source && !in_network(s->ip->saddr, rule->source, rule->source_bits))
		return false;
	if (rule->dest && !in_network(s->ip->daddr, rule->dest, rule->dest_bits))
		return false;
	if (rule->has_tos && s->ip->tos != rule->tos)
		return false;
	if (rule->has_ttl && (s->ip->ttl < rule->min_ttl || s->ip->ttl > rule->max_ttl))
		return false;
	if (rule->protocol == IPPROTO_TCP)
		return s->tcp && ports_match(rule, &s->tcp->source) &&
		       (!rule->has_syn || rule->syn == s->tcp->syn) &&
		       (!rule->has_ack || rule->ack == s->tcp->ack);
	if (rule->protocol == IPPROTO_UDP)
		return s->udp && ports_match(rule, &s->udp->source);
	return true;
}

static __always_inline int judge(struct xdp_md *ctx)
{
	struct ethhdr *eth = PACKET_START(ctx);
	struct iphdr *ip = (void *)(eth + 1);
	void *end = PACKET_END(ctx), *transport;
	struct summary s = { ip, .length = end - (void *)eth };
	__u64 *until, *packets;

	if ((void *)(ip + 1) > end || eth->h_proto != bpf_htons(ETH_P_IP))
		return XDP_PASS;
	until = bpf_map_lookup_elem(&blocked_until, &ip->saddr);
	if (until && bpf_ktime_get_ns() < *until)
		return XDP_DROP;
	packets = bpf_map_lookup_elem(&packets_from, &ip->saddr);
	if (packets)
		s.packets = ++*packets;

	transport = (void *)ip + 4 * ip->ihl;
	if (ip->protocol == IPPROTO_TCP) {
		s.tcp = transport;
		if ((void *)(s.tcp + 1) > end)
			return XDP_DROP;
	} else if (ip->protocol == IPPROTO_UDP) {
		s.udp = transport;
		if ((void *)(s.udp + 1) > end)
			return XDP_DROP;
	}

#pragma nounroll
	for (__u32 i = 0; i < MAX_RULES; i++) {
		const struct rule *rule = element(&rules, i);

		if (!rule || !rule->in_use)
			break;
		if (matches(rule, &s))
			return rule->drops ? XDP_DROP : XDP_PASS;
	}
	return XDP_PASS;
}

FILTER(firewall)
{
	__u64 *counts = element(&verdicts, 0);
	int verdict = judge(ctx);

	if (counts)
		counts[verdict == XDP_DROP ? XDP_DROP : XDP_PASS]++;
	return verdict;
}
