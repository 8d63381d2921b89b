// SPDX-License-Identifier: GPL-2.0
/* Tail calls from a subprogram, which the kernel allows only with BTF and a JIT. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} jumps SEC(".maps");

static __attribute__((noinline)) int jump(struct __sk_buff *skb)
{
	bpf_tail_call(skb, &jumps, 0);
	return skb->len;
}

SEC("tc")
int returns_after(struct __sk_buff *skb)
{
	return jump(skb);
}

SEC("tc")
int goes_on_after(struct __sk_buff *skb)
{
	return jump(skb) + 100;
}

__u64 runs;

/* It is its own target, twice. Where a count does not come back, that would take 2^33 runs. */
SEC("tc")
int branches(struct __sk_buff *skb)
{
	volatile char frame[192] = { 1 };
	int sum = frame[0];

	if (++runs > 5000)
		return sum;
	sum += jump(skb);
	return sum + jump(skb) + frame[0];
}

char LICENSE[] SEC("license") = "GPL";
