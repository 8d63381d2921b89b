/* SPDX-License-Identifier: GPL-2.0 */
/* The benchmark's packets. All addresses are from the ranges kept for documentation. */
#ifndef BENCH_PACKETS_H
#define BENCH_PACKETS_H

#include "lib/prog.h"

#define CLIENT_IP	0xc6336407	/* 198.51.100.7 */
#define SERVER_IP	0xc0000250	/* 192.0.2.80 */
#define SERVER_IPV6	"2001:db8:0:2::80"
#define NEXT_HOP_IP	0xc0000251
#define CLIENT_PORT	49152
#define HTTPS_PORT	443
#define GUE_PORT	7777

void packet_https(struct packet *packet);
void packet_https_syn(struct packet *packet);
void packet_https_two_tags(struct packet *packet);
void packet_https_ipv6(struct packet *packet);
void packet_https_in_gue(struct packet *packet);
void packet_to_ssh(struct packet *packet);
void packet_to_http(struct packet *packet);
void packet_tcp_options(struct packet *packet);
void packet_zero_flow(struct packet *packet);
void packet_dns_query(struct packet *packet);

#endif /* BENCH_PACKETS_H */
