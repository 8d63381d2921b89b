// SPDX-License-Identifier: GPL-2.0
/* Each run starts a timer, which starts itself again for as long as the program is loaded. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define CLOCK_MONOTONIC	1
#define PERIOD_NS	2000000
#define ENOMEM		12
#define KEY		5

struct entry {
	struct bpf_timer timer;
	__u32 key;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, KEY + 1);
	__type(key, __u32);
	__type(value, struct entry);
} timers SEC(".maps");

/* Counted only with the right arguments. */
__u64 expiries;

static int expire(void *map, __u32 *key, struct entry *entry)
{
	if (*key == KEY && entry->key == KEY && bpf_map_lookup_elem(map, key) == entry)
		__sync_fetch_and_add(&expiries, 1);
	bpf_timer_start(&entry->timer, PERIOD_NS, 0);
	return 0;
}

SEC("xdp")
int start_timer(struct xdp_md *ctx)
{
	struct entry *entry = bpf_map_lookup_elem(&timers, &(__u32){ KEY });

	if (!entry)
		return XDP_ABORTED;
	entry->key = KEY;
	if (bpf_timer_init(&entry->timer, &timers, CLOCK_MONOTONIC) == -ENOMEM)
		return XDP_TX;
	if (bpf_timer_set_callback(&entry->timer, expire) ||
	    bpf_timer_start(&entry->timer, PERIOD_NS, 0))
		return XDP_DROP;
	return XDP_PASS;
}

char LICENSE[] SEC("license") = "GPL";
