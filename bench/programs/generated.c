// SPDX-License-Identifier: GPL-2.0
/*
 * Lists of 80 rules in the shapes that tools generate. Such a tool writes each rule's
 * instructions by themselves, so these are in assembly, which clang leaves alone.
 * Only the program that is measured is loaded.
 */
#include "../filters/rules.h"

#include <bpf/bpf_helpers.h>

#define EIGHTY(rule)	SIXTY(rule, 0) TWENTY(rule, 60)

#define HOST(n)		bpf_htonl(NOISE(n))
#define PORT(n)		(1024 + NOISE(n) % 40000)

/* The tests go to the label 1 unless the rule matches. */
#define RULE(n, tests, ...)								\
	asm volatile(tests "r0 = %[verdict]; exit; 1:"					\
		     :: [verdict] "i" ((n) % 3 ? XDP_DROP : XDP_TX), __VA_ARGS__	\
		     : "r1", "r2", "r3", "memory");

/* After bpfilter: each rule tests its protocols, and finds its header through the stack. */

struct headers {
	__u64 network;
	__u64 transport;
};

#define IS_IP		"if %[type] != %[ip] goto 1f;"
#define IS_TCP		"if %[protocol] != 6 goto 1f;"
#define ADDRESS_AT(at)	"r3 = *(u64 *)(%[headers] + 0); r1 = *(u32 *)(r3 + " #at ");"	\
			"w2 = %[host]; if r1 != r2 goto 1f;"
#define DEST_PORT	"r3 = *(u64 *)(%[headers] + 8); r1 = *(u16 *)(r3 + 2);"		\
			"if r1 != %[port] goto 1f;"
#define SOURCE6		"r3 = *(u64 *)(%[headers] + 0);"				\
			"r1 = *(u64 *)(r3 + 8); r2 = *(u64 *)(r3 + 16);"		\
			"r3 = %[subnet] ll; if r1 != r3 goto 1f;"			\
			"r3 = %[interface] ll; if r2 != r3 goto 1f;"

#define FIREWALL_RULE(n, version, tests)						\
	RULE(n, tests, [type] "r" (type), [protocol] "r" (protocol), [headers] "r" (&headers),	\
	     [ip] "i" (bpf_htons(ETH_P_##version)), [host] "i" (HOST(n)),		\
	     [port] "i" (bpf_htons(PORT(n))), [interface] "i" (bpf_cpu_to_be64(PORT(n))),	\
	     [subnet] "i" (bpf_cpu_to_be64(0x20010db8ULL << 32 | NOISE(n))))

#define HOST_RULE(n)	FIREWALL_RULE(n, IP, IS_IP ADDRESS_AT(12))
#define PORT_RULE(n)	FIREWALL_RULE(n, IP, IS_TCP DEST_PORT)
#define FLOW_RULE(n)	FIREWALL_RULE(n, IP, IS_IP IS_TCP ADDRESS_AT(16) DEST_PORT)
#define HOST6_RULE(n)	FIREWALL_RULE(n, IPV6, IS_IP SOURCE6)
#define ONLY_IF(condition, rule)	(condition) ? ({ rule }) : (void)0;
#define ANY_RULE(n)	ONLY_IF(NOISE(n) % 3 == 0, HOST_RULE(n))			\
			ONLY_IF(NOISE(n) % 3 == 1, PORT_RULE(n))			\
			ONLY_IF(NOISE(n) % 3 == 2, FLOW_RULE(n))

#define FIREWALL(name, rule)								\
	SEC("?xdp") int name(struct xdp_md *ctx)					\
	{										\
		struct ethhdr *eth = PACKET_START(ctx);					\
		struct ipv6hdr *ip6 = (void *)(eth + 1);				\
		struct iphdr *ip = (void *)(eth + 1);					\
		struct headers headers = { (long)ip, (long)(ip + 1) };			\
		__u64 type, protocol;							\
											\
		if ((void *)(ip6 + 1) + sizeof(struct udphdr) > PACKET_END(ctx))	\
			return XDP_ABORTED;						\
		type = eth->h_proto;							\
		protocol = ip->protocol;						\
		if (type == bpf_htons(ETH_P_IPV6)) {					\
			protocol = ip6->nexthdr;					\
			headers.transport = (long)(ip6 + 1);				\
		}									\
		EIGHTY(rule)								\
		return XDP_PASS;							\
	}

FIREWALL(rule_hosts, HOST_RULE)
FIREWALL(rule_mix, ANY_RULE)
FIREWALL(rule_hosts6, HOST6_RULE)

/* After Calico, whose policies read what an earlier program has left in a map. */

struct {
	__be32 source;
	__u16 port;
	__u8 protocol;
} flow = { bpf_htonl(IP(198, 51, 100, 7)), 443, IPPROTO_TCP };

#define MASK(n)		bpf_htonl(~0U << (4 + (n) % 13))
#define NET_RULE(n)									\
	RULE(n, "r1 = *(u32 *)(%[flow] + 0); w2 = %[mask]; w2 &= w1; if w2 != %[net] goto 1f;",	\
	     [flow] "r" (&flow), [mask] "i" (MASK(n)), [net] "i" (HOST(n) & MASK(n)))
#define SERVICE_RULE(n)									\
	RULE(n, "r1 = *(u8 *)(%[flow] + 6); if r1 != %[protocol] goto 1f;"		\
		"r1 = *(u16 *)(%[flow] + 4); if r1 != %[port] goto 1f;",		\
	     [flow] "r" (&flow), [protocol] "i" ((n) % 4 ? IPPROTO_TCP : IPPROTO_UDP),	\
	     [port] "i" (PORT(n)))

SEC("?xdp") int policy_nets(struct xdp_md *ctx)
{
	EIGHTY(NET_RULE)
	return XDP_PASS;
}

SEC("?xdp") int policy_ports(struct xdp_md *ctx)
{
	EIGHTY(SERVICE_RULE)
	return XDP_PASS;
}

/* After cbpfc's eBPF for "host A or host B or ...". */

#define ADDRESS(at)	"r1 = *(u32 *)(%[eth] + " #at "); r1 = be32 r1; w2 = %[host];"
#define EITHER_RULE(n)									\
	RULE(1, ADDRESS(26) "if r1 == r2 goto 2f;" ADDRESS(30) "if r1 != r2 goto 1f; 2:",	\
	     [eth] "r" (eth), [host] "i" (NOISE(n)))

SEC("?xdp") int converted(struct xdp_md *ctx)
{
	struct ethhdr *eth = PACKET_START(ctx);

	if ((void *)(eth + 1) + sizeof(struct iphdr) > PACKET_END(ctx) ||
	    eth->h_proto != bpf_htons(ETH_P_IP))
		return XDP_ABORTED;
	EIGHTY(EITHER_RULE)
	return XDP_PASS;
}

/* A key of 64 bits, in the payload. */

#define TOKEN_RULE(n)									\
	RULE(n, "r1 = %[value] ll; if %[token] != r1 goto 1f;", [token] "r" (token),	\
	     [value] "i" ((__u64)NOISE(n) << 32 | NOISE((n) + 80)))

SEC("?xdp") int tokens(struct xdp_md *ctx)
{
	__u64 *at = PACKET_START(ctx) + 56, token;

	if ((void *)(at + 1) > PACKET_END(ctx))
		return XDP_ABORTED;
	token = *at;
	EIGHTY(TOKEN_RULE)
	return XDP_PASS;
}
