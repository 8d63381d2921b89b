// SPDX-License-Identifier: GPL-2.0
/* What older loaders take and libbpf no longer does. Each program returns 1, 2, 1, 2... */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

/* As iproute2 has it. */
struct legacy_map {
	__u32 type, key_size, value_size, max_entries, flags, id, pinning;
};

struct legacy_map unused SEC("maps") = { BPF_MAP_TYPE_HASH, 4, 4, 1 };
struct legacy_map turns SEC("maps") = { BPF_MAP_TYPE_ARRAY, 4, 8, 3, .pinning = 2 };

static __noinline int take_turn(__u32 key)
{
	__u64 *turn = bpf_map_lookup_elem(&turns, &key);

	return turn ? 1 + (*turn)++ % 2 : 0;
}

SEC("xdp_turns")
int global_turns(void *ctx)
{
	return take_turn(0);
}

SEC("classifier/turns")
static int static_turns(void *ctx)
{
	return take_turn(1);
}

/* Its symbol has neither type nor size, as from LLVM before 9. */
asm(".section socket1, \"ax\"\n"
	".globl untyped_turns\n"
	"untyped_turns:\n"
	"r1 = 2\n"
	"if r1 != 0 goto label\n"
	"r1 = 1\n"
	"label:\n"
	"call take_turn\n"
	"exit\n"
	".text\n");

char LICENSE[] SEC("license") = "GPL";
