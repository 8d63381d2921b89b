// SPDX-License-Identifier: GPL-2.0
/* Answer a SYN with a cookie: SipHash-2-4 of the flow, all in 64-bit arithmetic. */
#include "filter.h"

#define KEY0	0x9c1e4b7d03a5f268ULL
#define KEY1	0x51d8a7306be24fc9ULL

struct sip {
	__u64 v0, v1, v2, v3;
};

static __always_inline __u64 rotate(__u64 word, int bits)
{
	return word << bits | word >> (64 - bits);
}

static __always_inline void two_rounds(struct sip *s)
{
#pragma unroll
	for (int i = 0; i < 2; i++) {
		s->v0 += s->v1;
		s->v2 += s->v3;
		s->v1 = rotate(s->v1, 13) ^ s->v0;
		s->v3 = rotate(s->v3, 16) ^ s->v2;
		s->v0 = rotate(s->v0, 32) + s->v3;
		s->v2 += s->v1;
		s->v1 = rotate(s->v1, 17) ^ s->v2;
		s->v3 = rotate(s->v3, 21) ^ s->v0;
		s->v2 = rotate(s->v2, 32);
	}
}

static __always_inline void absorb(struct sip *s, __u64 word)
{
	s->v3 ^= word;
	two_rounds(s);
	s->v0 ^= word;
}

/* The hash of twelve bytes. */
static __always_inline __u64 siphash(__u64 first, __u32 rest)
{
	struct sip s = {
		KEY0 ^ 0x736f6d6570736575ULL, KEY1 ^ 0x646f72616e646f6dULL,
		KEY0 ^ 0x6c7967656e657261ULL, KEY1 ^ 0x7465646279746573ULL,
	};

	absorb(&s, first);
	absorb(&s, 12ULL << 56 | rest);
	s.v2 ^= 0xff;
	two_rounds(&s);
	two_rounds(&s);
	return s.v0 ^ s.v1 ^ s.v2 ^ s.v3;
}

FILTER(cookie)
{
	void *end = PACKET_END(ctx);
	struct iphdr *ip = plain_ipv4(PACKET_START(ctx), end, IPPROTO_TCP);
	struct tcphdr *tcp;
	__u64 hash;

	if (!ip)
		return XDP_PASS;
	tcp = (void *)(ip + 1);
	if ((void *)(tcp + 1) > end || !tcp->syn || tcp->ack)
		return XDP_PASS;

	hash = siphash((__u64)ip->saddr << 32 | ip->daddr, (__u32)tcp->source << 16 | tcp->dest);
	tcp->ack_seq = bpf_htonl(bpf_ntohl(tcp->seq) + 1);
	tcp->seq = bpf_htonl(hash ^ hash >> 32);
	tcp->ack = 1;
	return XDP_TX;
}
