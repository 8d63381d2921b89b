// SPDX-License-Identifier: GPL-2.0
/*
 * For "rejit compare" to find. Each odd_*() passes a packet's type of service on in
 * another way, and miscompile.c changes that for one copy.
 */
#include <linux/bpf.h>
#include <linux/pkt_cls.h>
#include <bpf/bpf_helpers.h>

#define TOS_OFFSET	15
#define LOOPBACK	1

/* Too large to be read after every packet, and asking to be shared. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 100);
	__uint(pinning, LIBBPF_PIN_BY_NAME);
	__type(key, __u32);
	__type(value, __u32);
} tool_table SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 4);
	__type(key, __u32);
	__type(value, __u32);
} tool_keys SEC(".maps");

static __always_inline __u32 tos_of(struct __sk_buff *skb)
{
	__u8 tos = 0;

	bpf_skb_load_bytes(skb, TOS_OFFSET, &tos, sizeof(tos));
	return tos;
}

SEC("tc")
int odd_verdict(struct __sk_buff *skb)
{
	return tos_of(skb);
}

SEC("tc")
int odd_packet(struct __sk_buff *skb)
{
	__u32 number = tos_of(skb);

	return bpf_skb_store_bytes(skb, 40, &number, sizeof(number), 0);
}

SEC("tc")
int odd_value(struct __sk_buff *skb)
{
	__u32 key = 0x07, number = tos_of(skb);

	return number ? bpf_map_update_elem(&tool_table, &key, &number, BPF_ANY) : 0;
}

SEC("tc")
int odd_key(struct __sk_buff *skb)
{
	__u32 key = tos_of(skb), value = 1;

	return bpf_map_update_elem(&tool_keys, &key, &value, BPF_ANY);
}

struct padded {
	__u8 first;
	__u8 padding[63];
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct padded);
} tool_padded SEC(".maps");

/* It is global, so that it needs its BTF, and its frame is not the first. */
__noinline int store_padded(__u32 first)
{
	struct padded value;
	__u32 key = 0;

	value.first = first;
	return bpf_map_update_elem(&tool_padded, &key, &value, BPF_ANY);
}

/* These two also give out stack that they have not written. */
SEC("tc")
int padded_verdict(struct __sk_buff *skb)
{
	return store_padded(1) + tos_of(skb);
}

SEC("tc")
int padded_value(struct __sk_buff *skb)
{
	return store_padded(tos_of(skb));
}

SEC("tc")
int transmit(struct __sk_buff *skb)
{
	bpf_clone_redirect(skb, LOOPBACK, 0);
	return TC_ACT_OK;
}

SEC("netfilter")
int of_netfilter(void *ctx)
{
	return 1;
}

/* A section whose name gives no type. */
SEC("prog")
int untyped(struct __sk_buff *skb)
{
	return skb->len;
}

char LICENSE[] SEC("license") = "GPL";
