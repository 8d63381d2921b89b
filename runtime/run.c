// SPDX-License-Identifier: GPL-2.0
/* What BPF_PROG_TEST_RUN does for eBPF, for a classic filter. */

#include <linux/if_ether.h>
#include <linux/netdevice.h>
#include <linux/skbuff.h>
#include <linux/ktime.h>
#include <net/net_namespace.h>

#include "runtime/runtime.h"

/* Runs between two chances to reschedule. */
#define BATCH	1024

static void set_headers(struct sk_buff *skb, const struct ethhdr *eth)
{
	skb->dev = init_net.loopback_dev;
	skb_reset_mac_header(skb);
	skb_set_network_header(skb, min_t(u32, skb_headlen(skb), ETH_HLEN));
	if (skb->len >= ETH_HLEN)
		skb->protocol = eth->h_proto;
}

static struct sk_buff *make_skb(const struct rejit_run *request)
{
	const u32 headroom = NET_SKB_PAD + NET_IP_ALIGN;
	u32 linear = request->size - request->paged;
	struct sk_buff *skb;
	void *frame;
	int err;

	frame = vmemdup_user(u64_to_user_ptr(request->data), request->size);
	if (IS_ERR(frame))
		return ERR_CAST(frame);
	skb = alloc_skb_with_frags(headroom + linear, request->paged, 0, &err, GFP_KERNEL);
	if (skb) {
		skb_reserve(skb, headroom);
		skb_put(skb, linear);
		skb->data_len = request->paged;
		skb->len += request->paged;
		skb_store_bits(skb, 0, frame, request->size);
		set_headers(skb, frame);
	}
	kvfree(frame);
	return skb ?: ERR_PTR(err);
}

static void run_batch(const struct bpf_prog *prog, struct sk_buff *skb, u32 count,
		      struct rejit_run *request)
{
	u32 verdict = 0;
	u64 start;

	local_bh_disable();
	rcu_read_lock();
	start = ktime_get_ns();
	while (count--)
		verdict = bpf_prog_run(prog, skb);
	request->duration_ns += ktime_get_ns() - start;
	rcu_read_unlock();
	local_bh_enable();
	request->verdict = verdict;
}

int rejit_run(const struct rejit_ref *ref, struct rejit_run *request)
{
	u32 left = max(request->repeat, 1U);
	struct sk_buff *skb;

	if (!ref->filter)
		return -EOPNOTSUPP;
	if (request->size > U16_MAX || request->paged > request->size)
		return -EINVAL;
	skb = make_skb(request);
	if (IS_ERR(skb))
		return PTR_ERR(skb);

	request->duration_ns = 0;
	do {
		u32 count = min_t(u32, left, BATCH);

		run_batch(ref->prog, skb, count, request);
		left -= count;
		cond_resched();
	} while (left && !signal_pending(current));
	consume_skb(skb);
	return left ? -EINTR : 0;
}
