// SPDX-License-Identifier: GPL-2.0
/* What the programs of deployed shapes need in their maps to take their long paths. */
#include <err.h>
#include <string.h>
#include <arpa/inet.h>

#include "bench.h"
#include "packets.h"
#include "programs/deployed.h"

#define LOOPBACK_IFINDEX	1
#define NR_NETWORKS		8

/* The packet is the first of its connection, and the policy's last rule allows it. */
void fill_pipeline(struct instance *instance)
{
	const struct settings settings = {
		{ 0, 1, 2, 3 }, htonl(NEXT_HOP_IP), .mark = 0x100, .tunnel_port = 4789, .mtu = 1500,
	};
	const struct route local = { ROUTE_LOCAL | ROUTE_WORKLOAD, LOOPBACK_IFINDEX };

	set_tail_calls(instance, "stages", "stage_%u");
	set_entry(instance, "pipeline.bss", &(__u32){ 0 }, &settings, sizeof(settings));
	set_entry(instance, "counters", &(__u32){ LOOPBACK_IFINDEX }, "", 0);
	for (__u32 i = 0; i < NR_NETWORKS; i++) {
		struct prefix workload = { 32, htonl(SERVER_IP + 4 * i) };
		struct prefix remote = { 26, htonl(0x0a000000 + 64 * i) };
		__u32 member[] = { 32 + 28, 1, htonl(CLIENT_IP + 32 * i) };

		set_entry(instance, "routes", &workload, &local, sizeof(local));
		set_entry(instance, "routes", &remote, "", 0);
		set_entry(instance, "sets", member, "", 0);
	}
}

/* The packet belongs to a known connection. Every CPU has the same table. */
void fill_balancer(struct instance *instance)
{
	const struct virtual_service service = {
		{ htonl(SERVER_IP) }, htons(HTTPS_PORT), IPPROTO_TCP
	};
	const struct flow flow = {
		{ htonl(CLIENT_IP) }, { htonl(SERVER_IP) }, htons(CLIENT_PORT), htons(HTTPS_PORT),
		IPPROTO_TCP,
	};
	struct bpf_map_info shape = instance_map(instance, "shared_table")->info;
	int table = instance_create_map(instance, "table", &shape);

	if (table < 0)
		errx(1, "creating a table of connections: %s", strerror(-table));
	/* On a 32-bit kernel, a lookup for CPU n finds what was put in slot 2n. */
	for (int slot = 0; slot < 2 * libbpf_num_possible_cpus() && slot < MAX_CPUS; slot++)
		set_word(instance, "tables", slot, table);
	set_entry(instance, "table", &flow, &(__u32){ 1 }, sizeof(__u32));
	set_entry(instance, "services", &service, "", 0);
	set_word(instance, "servers", 1, htonl(NEXT_HOP_IP));
	set_entry(instance, "gateway", &(__u32){ 0 }, "\2\0\0\0\0\3", 6);
}

/* Rules of four kinds, which fail at different tests. Only the last matches. */
void fill_firewall(struct instance *instance)
{
	for (__u32 i = 0; i < MAX_RULES; i++) {
		__u16 port = i == MAX_RULES - 1 ? HTTPS_PORT : 6000 + i;
		struct rule kinds[] = {
			{ .source = htonl(0x0a000000 + 256 * i), .source_bits = 24 },
			{ .protocol = IPPROTO_UDP, .has_dest_ports = 1 },
			{ .protocol = IPPROTO_TCP, .dest = htonl(SERVER_IP), .dest_bits = 32,
			  .has_ttl = 1, .max_ttl = 255, .has_syn = 1, .syn = 1 },
			{ .protocol = IPPROTO_TCP, .has_dest_ports = 1 },
		}, *rule = &kinds[i % 4];

		rule->in_use = 1;
		rule->drops = 1;
		rule->dest_ports[0] = port;
		rule->dest_ports[1] = port;
		set_entry(instance, "rules", &i, rule, sizeof(*rule));
	}
	set_entry(instance, "packets_from", &(__be32){ htonl(CLIENT_IP) }, "", 0);
}
