// SPDX-License-Identifier: GPL-2.0
/* A dispatcher in the manner of libxdp's, and extensions for its slots. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} jumps SEC(".maps");

/* Each load of an extension has a map of its own, so code that outlived it would show. */
long answer;
__u32 hook_runs;

/* An extension with a tail call may replace only a function that could change the packet. */
#define SLOT(name)					\
__noinline long name(struct __sk_buff *skb)		\
{							\
	volatile long idle = skb->len / 64;		\
							\
	if (skb->len > 1000)				\
		bpf_skb_pull_data(skb, 0);		\
	return idle;					\
}

SLOT(first)
SLOT(second)

__noinline long pair(struct __sk_buff *skb, int more)
{
	return skb->len + more;
}

/* One byte of the result comes from each slot, and one from the upper halves of both. */
SEC("tc")
int dispatcher(struct __sk_buff *skb)
{
	long a = first(skb), b = second(skb);

	if (skb->len > 1000)
		return pair(skb, a);
	return (a & 0xff) | (b & 0xff) << 8 | ((a >> 32) + (b >> 32)) << 16;
}

static __noinline long look_up(struct __sk_buff *skb)
{
	return answer + (bpf_get_prandom_u32() & (skb->len - 64));
}

SEC("freplace")
long member(struct __sk_buff *skb)
{
	return look_up(skb);
}

SEC("freplace")
int whole(struct __sk_buff *skb)
{
	return look_up(skb);
}

SEC("freplace")
long jumper(struct __sk_buff *skb)
{
	bpf_tail_call(skb, &jumps, 0);
	return answer;
}

SEC("freplace")
long of_two(struct __sk_buff *skb, int more)
{
	return more;
}

SEC("fentry")
int on_entry(void *ctx)
{
	hook_runs++;
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
