/* SPDX-License-Identifier: GPL-2.0 */
/* What the maps of pipeline.c, balancer.c and firewall.c hold. ../deployed.c fills them. */
#ifndef BENCH_DEPLOYED_H
#define BENCH_DEPLOYED_H

#include <linux/types.h>

/* An IPv4 address is the first word. */
struct flow {
	__be32 source[4], dest[4];
	__be16 source_port, dest_port;
	__u8 protocol;
	__u8 padding[3];
};

struct prefix {
	__u32 length;
	__be32 address;
};

enum stage { STAGE_PARSE, STAGE_POLICY, STAGE_ACCEPT, STAGE_DENY, NR_STAGES };

/* Of one interface. @slots says where in the program array each stage is. */
struct settings {
	__u32 slots[NR_STAGES];
	__be32 host_address;
	__u32 mark;
	__u32 flags;
	__u16 tunnel_port, mtu;
	char name[16];
};

#define ROUTE_LOCAL	1
#define ROUTE_WORKLOAD	2

struct route {
	__u32 flags;
	__u32 ifindex;
};

struct virtual_service {
	__be32 address[4];
	__be16 port;
	__u8 protocol;
	__u8 padding;
};

#define SERVICE_UNTRACKED	1
#define SERVICE_ANY_SOURCE_PORT	2

struct service_state {
	__u32 flags;
	__u32 number;
};

struct connection {
	__u32 server;
	__u64 last_seen;
};

#define MAX_CPUS	64
#define MAX_RULES	20

/* A test applies only if its flag is set, or its address is not 0. */
struct rule {
	__u8 in_use : 1, drops : 1, has_rate : 1, has_length : 1, has_ttl : 1, has_tos : 1;
	__u8 protocol;
	__u8 min_ttl, max_ttl, tos;
	__u8 source_bits, dest_bits;
	__u8 has_source_ports : 1, has_dest_ports : 1, has_syn : 1, syn : 1, has_ack : 1, ack : 1;
	__u16 min_length, max_length;
	__u16 source_ports[2], dest_ports[2];
	__be32 source, dest;
	__u64 min_packets;
};

#endif /* BENCH_DEPLOYED_H */
