// SPDX-License-Identifier: GPL-2.0
/* The program of call_shapes.h. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "fallback.h"

const volatile __u8 kinds[NR_CALLS] = { };
__u64 total;
/* Zero, but the verifier inlines bpf_loop() only if it knows that. */
static volatile __u32 loop_flags SEC(".data");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, NR_ELEMENTS);
	__type(key, __u32);
	__type(value, __u64);
} elements SEC(".maps");

#include "call_shapes.h"

SEC("xdp")
int shaped(struct xdp_md *ctx)
{
	__u8 *frame = (void *)(long)ctx->data;

	if (frame + HEADERS_SIZE > (__u8 *)(long)ctx->data_end)
		return XDP_ABORTED;
	return handle_frame(frame);
}

char LICENSE[] SEC("license") = "GPL";
