// SPDX-License-Identifier: GPL-2.0
/* A small filter with a bit of everything: both kinds of map, constants and a subprogram. */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/tcp.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 16);
	__type(key, __u32);
	__type(value, __u32);
} last_port SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, XDP_PASS + 1);
	__type(key, __u32);
	__type(value, __u64);
} verdicts SEC(".maps");

__u16 blocked_port = 23;

static __noinline int count(__u32 verdict)
{
	__u64 *counter = bpf_map_lookup_elem(&verdicts, &verdict);

	if (counter)
		++*counter;
	return verdict;
}

SEC("xdp")
int xdp_firewall(struct xdp_md *ctx)
{
	struct ethhdr *eth = (void *)(long)ctx->data;
	struct iphdr *ip = (void *)(eth + 1);
	struct tcphdr *tcp = (void *)(ip + 1);
	__u32 source, port;

	if ((void *)(tcp + 1) > (void *)(long)ctx->data_end)
		return count(XDP_PASS);
	if (eth->h_proto != bpf_htons(ETH_P_IP) || ip->protocol != IPPROTO_TCP)
		return count(XDP_PASS);

	source = ip->saddr;
	port = bpf_ntohs(tcp->dest);
	bpf_map_update_elem(&last_port, &source, &port, BPF_ANY);
	ip->ttl--;
	return count(port == blocked_port ? XDP_DROP : XDP_PASS);
}

char LICENSE[] SEC("license") = "GPL";
