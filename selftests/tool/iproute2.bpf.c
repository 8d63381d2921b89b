// SPDX-License-Identifier: GPL-2.0
/* Legacy definitions, whose slots iproute2 fills by their IDs. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

struct legacy_map {
	__u32 type, key_size, value_size, max_entries, flags, id, pinning, inner_id, inner_slot;
};

struct legacy_map jumps SEC("maps") = { BPF_MAP_TYPE_PROG_ARRAY, 4, 4, 4, .id = 1 };
struct legacy_map outer SEC("maps") = { BPF_MAP_TYPE_HASH_OF_MAPS, 4, 4, 4, .inner_id = 2 };
struct legacy_map inner SEC("maps") = { BPF_MAP_TYPE_ARRAY, 4, 4, 1, .id = 2, .inner_slot = 3 };
/* As the map of this name in rules.bpf.c. */
struct legacy_map lru SEC("maps") = { BPF_MAP_TYPE_HASH, 4, 4 };

SEC("classifier")
int entry(struct __sk_buff *skb)
{
	bpf_tail_call(skb, &jumps, 2);
	return 0;
}

SEC("1/2")
int second(struct __sk_buff *skb)
{
	__u32 *rule = bpf_map_lookup_elem(&lru, &(__u32){ 1 });

	return (bpf_map_lookup_elem(&outer, &(__u32){ 3 }) ? 40 : 0) + (rule ? *rule : 0);
}

char LICENSE[] SEC("license") = "GPL";
