// SPDX-License-Identifier: GPL-2.0
/*
 * A network policy in tc, as a chain of four programs. They hand the packet's state on in a
 * per-CPU array, and each looks that up again, with the interface's settings and counters.
 */
#include "maps.h"

#include <linux/pkt_cls.h>

struct state {
	__be32 source, dest;
	__u16 source_port, dest_port;
	__u16 length;
	__u8 protocol, header_length;
	__u32 flags;
	__u32 ifindex;
	__u32 nr_rules_hit;
	__u32 rules_hit[8];
	__u8 transport[sizeof(struct tcphdr)];
};

struct pair {
	__be32 addresses[2];
	__u16 ports[2];
	__u32 protocol;
};

struct member {
	__u32 length;
	__u32 set;
	__be32 address;
};

enum counter { SEEN, ALLOWED_BY_POLICY, ACCEPTED, DENIED, MALFORMED, NR_COUNTERS };

#define STATE_TRACKED	1
#define STATE_FROM_HOST	2

MAP(states, PERCPU_ARRAY, __u32, struct state, 1, 0);
MAP(current_settings, PERCPU_ARRAY, __u32, struct settings, 1, 0);
MAP(counters, PERCPU_HASH, __u32, __u64[NR_COUNTERS], 64, 0);
MAP(connections, LRU_HASH, struct pair, __u32, 256, 0);
MAP(routes, LPM_TRIE, struct prefix, struct route, 64, BPF_F_NO_PREALLOC);
MAP(sets, LPM_TRIE, struct member, __u32, 64, BPF_F_NO_PREALLOC);
MAP(stages, PROG_ARRAY, __u32, __u32, 16, 0);

struct settings interface;

struct context {
	struct __sk_buff *skb;
	struct state *state;
	struct settings *settings;
	__u64 *counters;
};

static __always_inline bool open_context(struct context *c, struct __sk_buff *skb)
{
	c->skb = skb;
	c->state = element(&states, 0);
	c->settings = element(&current_settings, 0);
	c->counters = element(&counters, skb->ifindex);
	return c->state && c->settings && c->counters;
}

/* Some engines run the target in its caller's frame, so every caller claims a whole one. */
static __always_inline int go_to(struct __sk_buff *skb, __u32 slot)
{
	asm volatile("*(u8 *)(r10 - 512) = %0" : : "r"(0));
	bpf_tail_call(skb, &stages, slot);
	return TC_ACT_SHOT;
}

static __always_inline struct route *route_to(__be32 address)
{
	return bpf_map_lookup_elem(&routes, &(struct prefix){ 32, address });
}

SEC("tc") int pipeline(struct __sk_buff *skb)
{
	struct settings *settings = element(&current_settings, 0);

	if (!settings)
		return TC_ACT_SHOT;
	if (skb->protocol != bpf_htons(ETH_P_IP))
		return TC_ACT_OK;
	*settings = interface;
	return go_to(skb, settings->slots[STAGE_PARSE]);
}

static __always_inline bool read_headers(struct context *c)
{
	struct iphdr *ip = PACKET_START(c->skb) + ETH_HLEN;
	struct state *state = c->state;
	struct tcphdr *tcp = (void *)state->transport;

	if ((void *)(ip + 1) + sizeof(*tcp) > PACKET_END(c->skb) || ip->ihl < 5 ||
	    ip->frag_off & bpf_htons(IP_FRAGMENT))
		return false;
	state->source = ip->saddr;
	state->dest = ip->daddr;
	state->protocol = ip->protocol;
	state->length = bpf_ntohs(ip->tot_len);
	state->header_length = 4 * ip->ihl;
	if (ip->ihl == 5)
		__builtin_memcpy(tcp, ip + 1, sizeof(*tcp));
	else if (bpf_skb_load_bytes(c->skb, ETH_HLEN + 4 * ip->ihl, tcp, sizeof(*tcp)))
		return false;
	if (state->protocol == IPPROTO_TCP || state->protocol == IPPROTO_UDP) {
		state->source_port = bpf_ntohs(tcp->source);
		state->dest_port = bpf_ntohs(tcp->dest);
	}
	return true;
}

/* Both directions of a connection have one key. */
static __always_inline bool is_tracked(const struct state *state)
{
	struct pair pair = { { state->source, state->dest },
			     { state->source_port, state->dest_port }, state->protocol };

	if (state->source > state->dest)
		pair = (struct pair){ { state->dest, state->source },
				      { state->dest_port, state->source_port }, state->protocol };
	return bpf_map_lookup_elem(&connections, &pair);
}

SEC("tc") int stage_0(struct __sk_buff *skb)
{
	struct route *route;
	struct context c;

	if (!open_context(&c, skb))
		return TC_ACT_SHOT;
	__builtin_memset(c.state, 0, sizeof(*c.state));
	c.counters[SEEN]++;
	if (!read_headers(&c)) {
		c.counters[MALFORMED]++;
		return TC_ACT_SHOT;
	}
	if (c.state->protocol == IPPROTO_UDP && c.state->dest_port == c.settings->tunnel_port)
		return TC_ACT_OK;
	if (c.state->source == c.settings->host_address)
		c.state->flags |= STATE_FROM_HOST;
	route = route_to(c.state->dest);
	if (!route || !(route->flags & ROUTE_LOCAL))
		return TC_ACT_OK;
	c.state->ifindex = route->ifindex;
	if (is_tracked(c.state)) {
		c.state->flags |= STATE_TRACKED;
		return go_to(skb, c.settings->slots[STAGE_ACCEPT]);
	}
	skb->cb[0] = c.settings->slots[STAGE_ACCEPT];
	skb->cb[1] = c.settings->slots[STAGE_DENY];
	return go_to(skb, c.settings->slots[STAGE_POLICY]);
}

static __always_inline int decide(struct __sk_buff *skb, struct state *state, __u32 rule,
				  bool allows)
{
	__u32 count = state->nr_rules_hit;

	if (count < 8) {
		state->rules_hit[count] = rule;
		state->nr_rules_hit = count + 1;
	}
	return go_to(skb, allows ? skb->cb[0] : skb->cb[1]);
}

SEC("tc") int stage_1(struct __sk_buff *skb)
{
	struct state *state = element(&states, 0);

	if (!state)
		return TC_ACT_SHOT;
	if (state->flags & STATE_FROM_HOST)
		return decide(skb, state, 1, true);
	if (state->protocol == IPPROTO_UDP && state->dest_port == 53)
		return decide(skb, state, 2, true);
	if ((state->source & bpf_htonl(IP(255, 255, 255, 0))) == bpf_htonl(IP(203, 0, 113, 0)))
		return decide(skb, state, 3, false);
	if (state->protocol == IPPROTO_TCP && (state->dest_port == 80 || state->dest_port == 443) &&
	    bpf_map_lookup_elem(&sets, &(struct member){ 64, 1, state->source }))
		return decide(skb, state, 4, true);
	return decide(skb, state, 5, false);
}

SEC("tc") int stage_2(struct __sk_buff *skb)
{
	struct context c;

	if (!open_context(&c, skb))
		return TC_ACT_SHOT;
	if (!(c.state->flags & STATE_TRACKED))
		c.counters[ALLOWED_BY_POLICY]++;
	if (c.state->length > c.settings->mtu)
		return TC_ACT_OK;
	c.counters[ACCEPTED]++;
	skb->mark |= c.settings->mark;
	return bpf_redirect(c.state->ifindex, 0);
}

SEC("tc") int stage_3(struct __sk_buff *skb)
{
	struct context c;

	if (open_context(&c, skb))
		c.counters[DENIED]++;
	return TC_ACT_SHOT;
}
