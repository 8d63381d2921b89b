// SPDX-License-Identifier: GPL-2.0
/*
 * For "rejit compare" to find. Two copies of each random_*() agree until the
 * packet whose IP identification is ODD_PACKET, and then draw different numbers.
 */
#include <linux/bpf.h>
#include <linux/pkt_cls.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#define ODD_PACKET	150
#define IP_ID_OFFSET	18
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

static __always_inline __u32 draw(struct __sk_buff *skb)
{
	__u16 id = 0;

	bpf_skb_load_bytes(skb, IP_ID_OFFSET, &id, sizeof(id));
	return id == bpf_htons(ODD_PACKET) ? bpf_get_prandom_u32() : 0;
}

SEC("tc")
int random_verdict(struct __sk_buff *skb)
{
	return draw(skb);
}

SEC("tc")
int random_packet(struct __sk_buff *skb)
{
	__u32 number = draw(skb);

	return bpf_skb_store_bytes(skb, 40, &number, sizeof(number), 0);
}

SEC("tc")
int random_value(struct __sk_buff *skb)
{
	__u32 key = 0x07, number = draw(skb);

	return number ? bpf_map_update_elem(&tool_table, &key, &number, BPF_ANY) : 0;
}

SEC("tc")
int random_key(struct __sk_buff *skb)
{
	__u32 key = draw(skb), value = 1;

	return bpf_map_update_elem(&tool_keys, &key, &value, BPF_ANY);
}

SEC("tc")
int transmit(struct __sk_buff *skb)
{
	bpf_clone_redirect(skb, LOOPBACK, 0);
	return TC_ACT_OK;
}

/* A section whose name gives no type. */
SEC("prog")
int untyped(struct __sk_buff *skb)
{
	return skb->len;
}

char LICENSE[] SEC("license") = "GPL";
