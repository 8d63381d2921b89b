// SPDX-License-Identifier: GPL-2.0
/* Not a packet filter, so rejit refuses it. Unlike the tracer, it loads without tracing. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

SEC("cgroup/dev")
int tool_devices(struct bpf_cgroup_dev_ctx *ctx)
{
	return 1;
}

char LICENSE[] SEC("license") = "GPL";
