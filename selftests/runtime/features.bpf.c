// SPDX-License-Identifier: GPL-2.0
/* One program for each feature. Each is run on a packet of 64 bytes. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define CLOCK_MONOTONIC	1

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 5);
	__type(key, __u32);
	__type(value, __u32);
} five SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 3);
	__type(key, __u32);
	__type(value, __u32);
} per_cpu SEC(".maps");

struct alarm {
	struct bpf_timer timer;
	__u32 rings;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct alarm);
} alarms SEC(".maps");

struct locked {
	struct bpf_spin_lock lock;
	__u32 count;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct locked);
} locks SEC(".maps");

const __u8 squares[8] = { 0, 1, 4, 9, 16, 25, 36, 49 };
__u32 initialised = 100;
__u32 zeroed;

SEC("tc")
int global_data(struct __sk_buff *skb)
{
	zeroed += squares[(skb->len - 1) % 8];
	return initialised++ + zeroed;
}

static long add_index(__u32 index, void *sum)
{
	*(__u32 *)sum += index;
	return 0;
}

/* The verifier turns this loop into direct calls. */
SEC("tc")
int inlined_loop(struct __sk_buff *skb)
{
	__u32 sum = 0;

	bpf_loop(skb->len, add_index, &sum, 0);
	return sum;
}

/* It cannot when the flags are unknown. */
SEC("tc")
int helper_loop(struct __sk_buff *skb)
{
	__u32 sum = 0;

	bpf_loop(skb->len, add_index, &sum, zeroed);
	return sum;
}

static long add_key(void *map, __u32 *key, __u32 *value, __u32 *sum)
{
	*sum += *key;
	return 0;
}

SEC("tc")
int each_element(struct __sk_buff *skb)
{
	__u32 sum = skb->len;

	bpf_for_each_map_elem(&five, add_key, &sum, 0);
	return sum;
}

SEC("tc")
int own_cpu(struct __sk_buff *skb)
{
	__u32 key = skb->len % 3, cpu = bpf_get_smp_processor_id();
	__u32 *value = bpf_map_lookup_elem(&per_cpu, &key);

	return value && value == bpf_map_lookup_percpu_elem(&per_cpu, &key, cpu);
}

static int ring(void *map, __u32 *key, struct alarm *alarm)
{
	alarm->rings++;
	return 0;
}

/* Returns how often the timer has rung, and sets it to ring in a second if it is new. */
SEC("tc")
int timer(struct __sk_buff *skb)
{
	struct alarm *alarm = bpf_map_lookup_elem(&alarms, &(__u32){ 0 });

	if (!alarm)
		return -1;
	if (!bpf_timer_init(&alarm->timer, &alarms, CLOCK_MONOTONIC)) {
		bpf_timer_set_callback(&alarm->timer, ring);
		bpf_timer_start(&alarm->timer, 1000000000, 0);
	}
	return alarm->rings;
}

SEC("tc")
int spin_lock(struct __sk_buff *skb)
{
	struct locked *locked = bpf_map_lookup_elem(&locks, &(__u32){ 0 });
	__u32 count;

	if (!locked)
		return -1;
	bpf_spin_lock(&locked->lock);
	count = locked->count++;
	bpf_spin_unlock(&locked->lock);
	return count;
}

char LICENSE[] SEC("license") = "GPL";
