// SPDX-License-Identifier: GPL-2.0
/* A loop with a switch and a moving pointer: clamp the options of a SYN. */
#include "filter.h"

#define MAX_OPTIONS	12
#define MAX_SEGMENT	1400
#define MAX_SCALE	6

enum { END, PADDING, SEGMENT_SIZE, WINDOW_SCALE, SACK_PERMITTED, TIME_STAMPS = 8 };

FILTER(options)
{
	struct ethhdr *eth = PACKET_START(ctx);
	struct ipv6hdr *ip = (void *)(eth + 1);
	struct tcphdr *tcp = (void *)(ip + 1);
	__u8 *at = (void *)(tcp + 1), *end = PACKET_END(ctx);
	__u32 seen = 0;

	if (at > end || eth->h_proto != bpf_htons(ETH_P_IPV6) || ip->nexthdr != IPPROTO_TCP)
		return XDP_PASS;
	if (!tcp->syn || tcp->ack)
		return XDP_PASS;

#pragma nounroll
	for (int i = 0; i < MAX_OPTIONS && at + 4 <= end && *at != END; i++) {
		if (*at == PADDING) {
			at++;
			continue;
		}
		switch (*at) {
		case SEGMENT_SIZE:
			if ((at[2] << 8 | at[3]) > MAX_SEGMENT) {
				at[2] = MAX_SEGMENT >> 8;
				at[3] = MAX_SEGMENT & 0xff;
			}
			break;
		case WINDOW_SCALE:
			if (at[2] > MAX_SCALE)
				at[2] = MAX_SCALE;
			break;
		case SACK_PERMITTED:
		case TIME_STAMPS:
			seen++;
			break;
		}
		if (at[1] < 2)
			return XDP_DROP;
		at += at[1] & 63;
	}
	ip->hop_limit = seen;
	return XDP_TX;
}
