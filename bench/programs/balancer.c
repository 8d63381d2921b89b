// SPDX-License-Identifier: GPL-2.0
/*
 * A load balancer in XDP. Each CPU has its own table of connections, which is found in an array
 * of maps. A packet goes to its connection's server in an IP-in-IP tunnel.
 */
#include "maps.h"

#define NR_SERVICES	16
#define NR_SERVERS	64
#define RING_SIZE	61

struct traffic {
	__u64 packets, bytes;
};

enum total { TOTAL_SEEN = NR_SERVICES, TOTAL_BALANCED, TOTAL_NEW, TOTAL_SENT, NR_TOTALS };

struct table {
	MAP_SHAPE(LRU_HASH, struct flow, struct connection, 256, 0);
} shared_table SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__uint(max_entries, MAX_CPUS);
	__type(key, __u32);
	__array(values, struct table);
} tables SEC(".maps");

MAP(services, HASH, struct virtual_service, struct service_state, NR_SERVICES, 0);
MAP(rings, ARRAY, __u32, __u32, NR_SERVICES * RING_SIZE, 0);
MAP(servers, ARRAY, __u32, __be32, NR_SERVERS, 0);
MAP(gateway, ARRAY, __u32, __u8[ETH_ALEN], 1, 0);
MAP(totals, PERCPU_ARRAY, __u32, struct traffic, NR_TOTALS, 0);
MAP(server_totals, PERCPU_ARRAY, __u32, struct traffic, NR_SERVERS, 0);

static __always_inline void count(void *map, __u32 index, __u32 bytes)
{
	struct traffic *traffic = element(map, index);

	if (traffic) {
		traffic->packets++;
		traffic->bytes += bytes;
	}
}

static __always_inline struct service_state *find_service(const struct flow *flow)
{
	struct virtual_service key = { { flow->dest[0] }, flow->dest_port, flow->protocol };
	struct service_state *service = bpf_map_lookup_elem(&services, &key);

	if (service)
		return service;
	key.port = 0;
	return bpf_map_lookup_elem(&services, &key);
}

static __always_inline __u32 choose_server(const struct service_state *service,
					   const struct flow *flow, bool syn)
{
	void *table = element(&tables, bpf_get_smp_processor_id()) ?: &shared_table;
	bool tracks = !(service->flags & SERVICE_UNTRACKED);
	struct connection *known, added = { };
	__u32 *slot, hash;

	known = tracks && !syn ? bpf_map_lookup_elem(table, flow) : NULL;
	if (known) {
		if (flow->protocol == IPPROTO_UDP)
			known->last_seen = bpf_ktime_get_ns();
		return known->server;
	}
	count(&totals, TOTAL_NEW, 0);
	hash = (flow->source[0] ^ flow->source_port) * 0x9e3779b1;
	slot = element(&rings, service->number * RING_SIZE + hash % RING_SIZE);
	added.server = slot ? *slot : 0;
	if (tracks)
		bpf_map_update_elem(table, flow, &added, BPF_ANY);
	return added.server;
}

static __always_inline int send_to(struct xdp_md *ctx, __be32 server, const struct flow *flow,
				   __u16 length)
{
	__u16 spread = flow->source[0] ^ flow->source_port;
	__u8 *next_hop = element(&gateway, 0);
	struct ethhdr *eth, *old;
	struct iphdr *outer;
	__u32 sum = 0;

	if (!next_hop || bpf_xdp_adjust_head(ctx, -(int)sizeof(*outer)))
		return XDP_DROP;
	eth = PACKET_START(ctx);
	old = (void *)eth + sizeof(*outer);
	outer = (void *)(eth + 1);
	if ((void *)(old + 1) > PACKET_END(ctx))
		return XDP_DROP;
	__builtin_memcpy(eth->h_source, old->h_dest, ETH_ALEN);
	__builtin_memcpy(eth->h_dest, next_hop, ETH_ALEN);
	eth->h_proto = bpf_htons(ETH_P_IP);
	*outer = (struct iphdr){
		.version = 4, .ihl = sizeof(*outer) / 4, .ttl = 64, .protocol = IPPROTO_IPIP,
		.tot_len = bpf_htons(length + sizeof(*outer)), .daddr = server,
		.saddr = bpf_htonl(IP(172, 16, 0, 0) | spread),
	};
	for (int i = 0; i < sizeof(*outer) / 2; i++)
		sum += ((__u16 *)outer)[i];
	sum = (sum & 0xffff) + (sum >> 16);
	outer->check = ~(sum + (sum >> 16));
	count(&totals, TOTAL_SENT, length);
	return XDP_TX;
}

FILTER(balancer)
{
	struct ethhdr *eth = PACKET_START(ctx);
	struct iphdr *ip = (void *)(eth + 1);
	struct tcphdr *tcp = (void *)(ip + 1);
	struct service_state *service;
	struct flow flow = { };
	__u32 number;
	__be32 *server;
	__u16 length;

	count(&totals, TOTAL_SEEN, PACKET_END(ctx) - PACKET_START(ctx));
	if ((void *)(tcp + 1) > PACKET_END(ctx) || eth->h_proto != bpf_htons(ETH_P_IP))
		return XDP_PASS;
	if (ip->ihl != 5 || ip->frag_off & bpf_htons(IP_FRAGMENT))
		return XDP_DROP;
	if (ip->protocol != IPPROTO_TCP && ip->protocol != IPPROTO_UDP)
		return XDP_PASS;
	length = bpf_ntohs(ip->tot_len);
	flow.source[0] = ip->saddr;
	flow.dest[0] = ip->daddr;
	flow.source_port = tcp->source;
	flow.dest_port = tcp->dest;
	flow.protocol = ip->protocol;

	service = find_service(&flow);
	if (!service)
		return XDP_PASS;
	count(&totals, TOTAL_BALANCED, length);
	if (service->flags & SERVICE_ANY_SOURCE_PORT)
		flow.source_port = 0;
	number = choose_server(service, &flow, flow.protocol == IPPROTO_TCP && tcp->syn);
	server = element(&servers, number);
	if (!server || !*server)
		return XDP_DROP;
	count(&totals, service->number, length);
	count(&server_totals, number, length);
	return send_to(ctx, *server, &flow, length);
}
