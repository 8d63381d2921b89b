/* SPDX-License-Identifier: GPL-2.0 */
/*
 * These filters call no helper and use no map, so one source builds both as an
 * XDP program and as a native function: the best that a compiler can do.
 */
#ifndef BENCH_FILTER_H
#define BENCH_FILTER_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/tcp.h>
#include <linux/udp.h>
#include <bpf/bpf_endian.h>

#include "native.h"

/* The kernel's exported headers make this a mere hint, and ARM's JIT cannot compile a call. */
#undef __always_inline
#define __always_inline	inline __attribute__((always_inline))

#ifdef __bpf__
#define FILTER(name)	__attribute__((section("xdp"))) int name(struct xdp_md *ctx)
#else
#define FILTER(name)	__attribute__((section("filter_" #name))) \
			int native_##name(struct native_context *ctx)
#endif

#define PACKET_START(ctx)	((void *)(long)(ctx)->data)
#define PACKET_END(ctx)		((void *)(long)(ctx)->data_end)

#define IP(a, b, c, d)		((__u32)(a) << 24 | (b) << 16 | (c) << 8 | (d))
#define IP_FRAGMENT		0x3fff

/* The IPv4 header of an unfragmented packet of @protocol that has no options. */
static __always_inline struct iphdr *plain_ipv4(struct ethhdr *eth, void *end, __u8 protocol)
{
	struct iphdr *ip = (void *)(eth + 1);

	if ((void *)(ip + 1) > end || eth->h_proto != bpf_htons(ETH_P_IP))
		return NULL;
	if (ip->ihl != 5 || ip->protocol != protocol || (ip->frag_off & bpf_htons(IP_FRAGMENT)))
		return NULL;
	return ip;
}

#endif /* BENCH_FILTER_H */
