// SPDX-License-Identifier: GPL-2.0
/*
 * For --maps-from: every kind of map that can be filled. Each sets one bit of the verdict if it
 * has what tool_maps.sh, or with LIVE the loader, has put into the live one.
 */
#include "maps.h"

#ifndef LIVE
#define LIVE	0
#endif

MAP(hash, HASH, 1024);
MAP(lru, LRU_HASH, 1024);
MAP(percpu_array, PERCPU_ARRAY, 4);
MAP(percpu_hash, PERCPU_HASH, 4);
MAP(percpu_lru, LRU_PERCPU_HASH, 1024);
MAP(resized, ARRAY, LIVE ? 10000 : 1);
MAP(ports, DEVMAP, 4);
MAP(hashed_ports, DEVMAP_HASH, 4);
MAP(cpus, CPUMAP, 1);
MAP(targets, PROG_ARRAY, LIVE ? 8 : 4);
MAP(unused, HASH, 4);
/* The kernel has one name for these two, and the program uses the second first. */
MAP(a_very_long_name_one, HASH, 4);
MAP(a_very_long_name_two, HASH, 4);

struct {
	FIELDS(ARRAY, 1, __u32);
	__uint(pinning, LIVE ? LIBBPF_PIN_NONE : LIBBPF_PIN_BY_NAME);
} tool_runs SEC(".maps");

struct {
	FIELDS(ARRAY, 1, __u32);
	__uint(map_flags, BPF_F_RDONLY_PROG);
} frozen SEC(".maps");

struct prefix {
	__u32 length;
	__u32 address;
};

struct {
	__uint(type, BPF_MAP_TYPE_LPM_TRIE);
	__uint(max_entries, 4);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, struct prefix);
	__type(value, __u32);
} trie SEC(".maps");

struct locked {
	__u32 word;
	struct bpf_spin_lock lock;
};

struct {
	FIELDS(HASH, 4, struct locked);
} locked SEC(".maps");

struct inner {
	FIELDS(HASH, 4, __u32);
};

/* The program reaches the first only through a slot, and the second also by its name. */
struct inner hidden SEC(".maps"), named SEC(".maps");

struct {
	FIELDS(ARRAY_OF_MAPS, 4, __u32);
	__array(values, struct inner);
} array_of_maps SEC(".maps");

struct {
	FIELDS(HASH_OF_MAPS, 4, __u32);
	__array(values, struct inner);
#if LIVE
} hash_of_maps SEC(".maps");
#else
} hash_of_maps SEC(".maps") = { .values = { [3] = &named } };
#endif

const volatile __u32 constant = LIVE;
const volatile __u32 cleared SEC(".rodata.with_a_long_name") = !LIVE;
volatile __u32 variable = 1 + LIVE;
volatile __u32 has_run;

static __always_inline __u32 with_lock(__u32 key)
{
	struct locked *value = bpf_map_lookup_elem(&locked, &key);
	__u32 word;

	if (!value)
		return 0;
	bpf_spin_lock(&value->lock);
	word = value->word;
	bpf_spin_unlock(&value->lock);
	return word;
}

/* What is written by one name can be read by the other. */
static __always_inline int is_one_map(void *inner, __u32 key, __u32 value)
{
	bpf_map_update_elem(&named, &key, &value, BPF_ANY);
	return lookup(inner, key) == value;
}

static __always_inline __u32 count_run(void)
{
	__u32 *runs = bpf_map_lookup_elem(&tool_runs, &(__u32){ 0 });

	return runs ? ++*runs : 0;
}

/* It is not static, so that the verifier takes only two paths through its caller. */
__noinline int bit(int number, __u32 found, __u32 wanted)
{
	return found == wanted ? 1 << (number & 31) : 0;
}

SEC("xdp")
int with_rules(struct xdp_md *ctx)
{
	__u32 *route = bpf_map_lookup_elem(&trie, &(struct prefix){ 32, 0x0a0a0a0a });
	__u32 runs = count_run(), verdict = bit(0, route ? *route : 0, 1);

	verdict |= bit(1, lookup(&hash, 999), 1000);
	verdict |= bit(2, lookup(&lru, 1), 2);
	verdict |= bit(3, lookup(&percpu_array, 1), 3);
	verdict |= bit(4, lookup(&percpu_hash, 1), 4);
	verdict |= bit(5, lookup(&percpu_lru, 1), 5);
	verdict |= bit(6, lookup(&resized, 9000), 6);
	verdict |= bit(7, bpf_redirect_map(&ports, 1, 0), XDP_REDIRECT);
	verdict |= bit(8, bpf_redirect_map(&hashed_ports, 77, 0), XDP_REDIRECT);
	verdict |= bit(9, bpf_redirect_map(&cpus, 0, 0), XDP_REDIRECT);
	verdict |= bit(10, lookup(&a_very_long_name_two, 1), 2);
	verdict |= bit(11, lookup(&a_very_long_name_one, 1), 1);
	verdict |= bit(12, lookup(&frozen, 0), 7);
	verdict |= bit(13, with_lock(1), 8);
	/* A 32-bit kernel has at key 1 what was stored at key 2. */
	verdict |= bit(14, lookup(inner_map(&array_of_maps, 1), 1) +
			   lookup(inner_map(&array_of_maps, 2), 1), 9);
	verdict |= bit(15, is_one_map(inner_map(&hash_of_maps, 2), 0, runs), 1);
	verdict |= bit(16, lookup(inner_map(&hash_of_maps, 3), 0), 0);
	verdict |= bit(17, constant, 1);
	verdict |= bit(18, cleared, 0);
	verdict |= bit(19, variable, 2);
	verdict |= bit(20, has_run, 1);
	has_run = LIVE || has_run;
	return verdict;
}

SEC("xdp")
int with_targets(struct xdp_md *ctx)
{
	bpf_tail_call(ctx, &targets, 5);
	return 1;
}

SEC("xdp")
int target_with_a_long_name(struct xdp_md *ctx)
{
	return lookup(&lru, 1);
}

/* Only with a rule does it look at the packet, or use an exclusive or. */
SEC("xdp")
int behind_a_rule(struct xdp_md *ctx)
{
	__u32 rule = lookup(&hash, 6);

	return rule ? rule ^ (byte_at(ctx, TOS) + 1) : XDP_DROP;
}
