// SPDX-License-Identifier: GPL-2.0
/* Tail calls through two arrays. The second has the leaf in an odd slot, and also the root. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

int chain_root(struct xdp_md *ctx);
int chain_middle(struct xdp_md *ctx);
int chain_leaf_with_a_long_name(struct xdp_md *ctx);

struct program_array {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 4);
	__uint(key_size, sizeof(__u32));
	__array(values, int (struct xdp_md *));
};

struct program_array first SEC(".maps") = { .values = { [2] = chain_middle } };
struct program_array second SEC(".maps") = {
	.values = { chain_root, chain_leaf_with_a_long_name }
};

SEC("xdp")
int chain_root(struct xdp_md *ctx)
{
	bpf_tail_call(ctx, &first, 2);
	return XDP_ABORTED;
}

SEC("xdp")
int chain_middle(struct xdp_md *ctx)
{
	bpf_tail_call(ctx, &second, 1);
	return XDP_DROP;
}

SEC("xdp")
int chain_leaf_with_a_long_name(struct xdp_md *ctx)
{
	return XDP_TX;
}

char LICENSE[] SEC("license") = "GPL";
