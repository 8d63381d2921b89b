// SPDX-License-Identifier: GPL-2.0
/* For each hook that a tool attaches to, a program that drops long packets. */
#include <linux/bpf.h>
#include <linux/pkt_cls.h>
#include <bpf/bpf_helpers.h>

#define LONG	500

#define BY_LENGTH(section, name, pass, drop)	\
SEC(section)					\
int name(struct __sk_buff *skb)			\
{						\
	return skb->len > LONG ? drop : pass;	\
}

BY_LENGTH("tc", rejit_cls, TC_ACT_OK, TC_ACT_SHOT)
BY_LENGTH("action", rejit_act, TC_ACT_OK, TC_ACT_SHOT)
BY_LENGTH("lwt_in", rejit_lwt_in, BPF_OK, BPF_DROP)
BY_LENGTH("lwt_out", rejit_lwt_out, BPF_OK, BPF_DROP)
BY_LENGTH("lwt_xmit", rejit_lwt_xmit, BPF_OK, BPF_DROP)
BY_LENGTH("socket", rejit_match, 0, 1)

SEC("xdp")
int rejit_xdp(struct xdp_md *xdp)
{
	return (void *)(long)xdp->data + LONG < (void *)(long)xdp->data_end ? XDP_DROP : XDP_PASS;
}

char LICENSE[] SEC("license") = "GPL";
