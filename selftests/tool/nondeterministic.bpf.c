// SPDX-License-Identifier: GPL-2.0
/* Programs that differ from themselves, or that the kernel is loath to run on a capture. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1024);
	__type(key, __u64);
	__type(value, __u64);
} seen SEC(".maps");

static __always_inline void count(__u64 key)
{
	__u64 one = 1, *counter = bpf_map_lookup_elem(&seen, &key);

	if (counter)
		++*counter;
	else
		bpf_map_update_elem(&seen, &key, &one, BPF_ANY);
}

SEC("socket")
int by_cookie(struct __sk_buff *skb)
{
	count(bpf_get_socket_cookie(skb));
	return 0;
}

/* One bit, so two stock copies would often agree. */
SEC("xdp")
int by_chance(struct xdp_md *ctx)
{
	return bpf_get_prandom_u32() & 1 ? XDP_DROP : XDP_PASS;
}

static __noinline __u64 now(void)
{
	return bpf_ktime_get_ns() + bpf_jiffies64();
}

SEC("tc")
int by_clock(struct __sk_buff *skb)
{
	count(now());
	return 0;
}

/* Each copy has maps of its own. */
SEC("tc")
int by_map_address(struct __sk_buff *skb)
{
	count((long)&seen);
	return 0;
}

SEC("tc")
int returns_address(struct __sk_buff *skb)
{
	return (long)&seen;
}

/* Each engine has a frame of its own. */
SEC("tc")
int by_stack_address(struct __sk_buff *skb)
{
	long local = 0;

	count((long)&local);
	return local;
}

SEC("xdp/cpumap")
int of_cpumap(struct xdp_md *ctx)
{
	return XDP_PASS;
}

SEC("xdp/devmap")
int of_devmap(struct xdp_md *ctx)
{
	return ctx->egress_ifindex ? XDP_PASS : XDP_DROP;
}

char LICENSE[] SEC("license") = "GPL";
