// SPDX-License-Identifier: GPL-2.0
/* Packets are built from the inside out, so that each header knows its payload's size. */
#include <string.h>
#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/tcp.h>
#include <linux/udp.h>

#include "packets.h"

static void prepend(struct packet *packet, const void *bytes, size_t size)
{
	memmove(packet->data + size, packet->data, packet->size);
	memcpy(packet->data, bytes, size);
	packet->size += size;
}

static void ethernet(struct packet *packet, __u16 type)
{
	struct ethhdr eth = { { 2, 0, 0, 0, 0, 1 }, { 2, 0, 0, 0, 0, 2 }, htons(type) };

	prepend(packet, &eth, sizeof(eth));
}

static void vlan_tag(struct packet *packet, __u16 id, __u16 type)
{
	__be16 tag[] = { htons(id), htons(type) };

	prepend(packet, tag, sizeof(tag));
}

static void ipv4(struct packet *packet, __u8 protocol, __u32 source, __u32 dest)
{
	struct iphdr ip = {
		.version = 4,
		.ihl = sizeof(ip) / 4,
		.tot_len = htons(sizeof(ip) + packet->size),
		.ttl = 64,
		.protocol = protocol,
		.saddr = htonl(source),
		.daddr = htonl(dest),
	};

	prepend(packet, &ip, sizeof(ip));
}

static void ipv6_frame(struct packet *packet, __u8 protocol)
{
	struct ipv6hdr ip = {
		.version = 6,
		.payload_len = htons(packet->size),
		.nexthdr = protocol,
		.hop_limit = 64,
	};

	inet_pton(AF_INET6, "2001:db8:17:a:5c1e:2ff:fe40:7", &ip.saddr);
	inet_pton(AF_INET6, SERVER_IPV6, &ip.daddr);
	prepend(packet, &ip, sizeof(ip));
	ethernet(packet, ETH_P_IPV6);
}

static void ipv4_frame(struct packet *packet, __u8 protocol)
{
	ipv4(packet, protocol, CLIENT_IP, SERVER_IP);
	ethernet(packet, ETH_P_IP);
}

/* What the packet holds so far becomes the header's options. */
static void tcp(struct packet *packet, __u16 source, __u16 dest, bool syn)
{
	static const char payload[] = "GET /index.html HTTP/1.1\r\n";
	struct tcphdr tcp = {
		.source = htons(source),
		.dest = htons(dest),
		.seq = htonl(0x1badcafe),
		.doff = (sizeof(tcp) + packet->size) / 4,
		.syn = syn,
		.ack = !syn,
		.window = htons(64240),
		.check = htons(0x5ca1),
	};

	prepend(packet, &tcp, sizeof(tcp));
	if (!syn) {
		memcpy(packet->data + packet->size, payload, sizeof(payload));
		packet->size += sizeof(payload);
	}
}

static void udp(struct packet *packet, __u16 dest)
{
	struct udphdr udp = {
		.source = htons(CLIENT_PORT),
		.dest = htons(dest),
		.len = htons(sizeof(udp) + packet->size),
	};

	prepend(packet, &udp, sizeof(udp));
}

static void tcp_frame(struct packet *packet, __u16 port, bool syn)
{
	tcp(packet, CLIENT_PORT, port, syn);
	ipv4_frame(packet, IPPROTO_TCP);
}

void packet_https(struct packet *packet)
{
	tcp_frame(packet, HTTPS_PORT, false);
}

void packet_https_syn(struct packet *packet)
{
	tcp_frame(packet, HTTPS_PORT, true);
}

void packet_to_ssh(struct packet *packet)
{
	tcp_frame(packet, 22, false);
}

void packet_to_http(struct packet *packet)
{
	tcp_frame(packet, 80, false);
}

void packet_https_two_tags(struct packet *packet)
{
	tcp(packet, CLIENT_PORT, HTTPS_PORT, false);
	ipv4(packet, IPPROTO_TCP, CLIENT_IP, SERVER_IP);
	vlan_tag(packet, 20, ETH_P_IP);
	vlan_tag(packet, 100, ETH_P_8021Q);
	ethernet(packet, ETH_P_8021AD);
}

void packet_https_ipv6(struct packet *packet)
{
	tcp(packet, CLIENT_PORT, HTTPS_PORT, false);
	ipv6_frame(packet, IPPROTO_TCP);
}

/* Generic UDP encapsulation, with the list of next hops that cls_redirect reads. */
void packet_https_in_gue(struct packet *packet)
{
	static const __u8 gue_with_one_hop[] = { 2, IPPROTO_IPIP, 0, 0, 0, 0, 0, 1 };
	__be32 hop = htonl(NEXT_HOP_IP);

	tcp(packet, CLIENT_PORT, HTTPS_PORT, false);
	ipv4(packet, IPPROTO_TCP, CLIENT_IP, SERVER_IP);
	prepend(packet, &hop, sizeof(hop));
	prepend(packet, gue_with_one_hop, sizeof(gue_with_one_hop));
	udp(packet, GUE_PORT);
	ipv4_frame(packet, IPPROTO_UDP);
}

void packet_tcp_options(struct packet *packet)
{
	static const __u8 options[] = {
		2, 4, 0x05, 0xa0,			/* maximum segment size */
		4, 2,					/* SACK permitted */
		8, 10, 0, 0, 0, 1, 0, 0, 0, 0,		/* time stamps */
		1, 3, 3, 7,				/* padding, window scale */
		1, 1, 0xfd, 6, 1, 2, 3, 4,		/* padding, the server's ID */
	};

	prepend(packet, options, sizeof(options));
	tcp(packet, CLIENT_PORT, HTTPS_PORT, true);
	ipv6_frame(packet, IPPROTO_TCP);
}

/* The only flow whose hash test_xdp_noinline accepts. */
void packet_zero_flow(struct packet *packet)
{
	tcp(packet, 0, 0, false);
	ipv4(packet, IPPROTO_TCP, 0, 0);
	ethernet(packet, ETH_P_IP);
}

void packet_dns_query(struct packet *packet)
{
	static const __u8 header[12] = { 0x12, 0x34, 1, 0, 0, 1 };
	static const char question[] = "\6Static\11Downloads\7example\3org\0\0\1\0\1";

	prepend(packet, question, sizeof(question) - 1);
	prepend(packet, header, sizeof(header));
	udp(packet, 53);
	ipv4_frame(packet, IPPROTO_UDP);
}
