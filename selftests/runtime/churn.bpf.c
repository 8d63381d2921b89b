// SPDX-License-Identifier: GPL-2.0
/* A reader and a writer of one small hash map, whose elements thus keep changing chains. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define NR_STABLE	8
#define NR_CHANGING	8
#define ABSENT		0x40000000
#define CHANGING	0x80000000

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, NR_STABLE + NR_CHANGING);
	__type(key, __u32);
	__type(value, __u64);
} table SEC(".maps");

__u32 wrong;
__u32 changes;

SEC("tc")
int fill(struct __sk_buff *skb)
{
	long err = 0;

	for (__u32 i = 0; i < NR_STABLE; i++)
		err |= bpf_map_update_elem(&table, &(__u32){ i }, &(__u64){ i }, BPF_ANY);
	return err;
}

SEC("tc")
int reader(struct __sk_buff *skb)
{
	for (__u32 i = 0; i < NR_STABLE; i++) {
		wrong += !bpf_map_lookup_elem(&table, &(__u32){ i });
		wrong += !!bpf_map_lookup_elem(&table, &(__u32){ ABSENT + i });
	}
	return wrong;
}

/* The element that is freed is the next to be taken, for a key of another bucket. */
SEC("tc")
int writer(struct __sk_buff *skb)
{
	__u32 old = CHANGING | (changes - NR_CHANGING), new = CHANGING | changes;

	bpf_map_delete_elem(&table, &old);
	changes += !bpf_map_update_elem(&table, &new, &(__u64){ 0 }, BPF_NOEXIST);
	return changes;
}

char LICENSE[] SEC("license") = "GPL";
