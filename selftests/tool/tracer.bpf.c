// SPDX-License-Identifier: GPL-2.0
/* Not a packet filter, so rejit refuses it. It is never attached. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

SEC("raw_tp")
int tool_tracer(void *ctx)
{
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
