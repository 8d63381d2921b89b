// SPDX-License-Identifier: GPL-2.0
/* Drop what comes from a prefix in an LPM trie, for IPv4 and IPv6. */
#include "../filters/filter.h"

#include <bpf/bpf_helpers.h>

struct key4 {
	__u32 length;
	__be32 address;
};

struct key6 {
	__u32 length;
	struct in6_addr address;
};

#define TRIE(name, key_type)					\
	struct {						\
		__uint(type, BPF_MAP_TYPE_LPM_TRIE);		\
		__uint(map_flags, BPF_F_NO_PREALLOC);		\
		__uint(max_entries, 1024);			\
		__type(key, key_type);				\
		__type(value, __u32);				\
	} name SEC(".maps")

TRIE(prefixes4, struct key4);
TRIE(prefixes6, struct key6);

FILTER(blocklist)
{
	struct ethhdr *eth = PACKET_START(ctx);
	struct ipv6hdr *ip6 = (void *)(eth + 1);
	struct iphdr *ip = (void *)(eth + 1);
	__u32 *verdict = NULL;

	if ((void *)(ip + 1) > PACKET_END(ctx))
		return XDP_PASS;
	if (eth->h_proto == bpf_htons(ETH_P_IP))
		verdict = bpf_map_lookup_elem(&prefixes4, &(struct key4){ 32, ip->saddr });
	else if (eth->h_proto == bpf_htons(ETH_P_IPV6) && (void *)(ip6 + 1) <= PACKET_END(ctx))
		verdict = bpf_map_lookup_elem(&prefixes6, &(struct key6){ 128, ip6->saddr });
	return verdict ? *verdict : XDP_PASS;
}
