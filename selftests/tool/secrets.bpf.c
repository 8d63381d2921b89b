// SPDX-License-Identifier: GPL-2.0
/* For "rejit report": code that depends on addresses, a seed, frozen data and a divider. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 16);
	__type(key, __u32);
	__type(value, __u64);
} divisors SEC(".maps");

const volatile __u32 password = 0x7a7a7a7a;
__u64 total = 0x6b6b6b6b;

SEC("xdp")
int with_secrets(struct xdp_md *ctx)
{
	__u32 key = ctx->rx_queue_index ^ password;
	__u64 *divisor = bpf_map_lookup_elem(&divisors, &key);

	/* 192.168.1.0, which on 32-bit ARM is also an address in the kernel's text. */
	if (divisor && *divisor != 0xc0a80100)
		total += bpf_jiffies64() / *divisor;
	return XDP_PASS;
}

char LICENSE[] SEC("license") = "GPL";
