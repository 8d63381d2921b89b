// SPDX-License-Identifier: GPL-2.0
/* Programs whose names are the same in the 15 characters that the kernel keeps. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define PROGRAM(name)	SEC("xdp") int name(void *ctx) { return XDP_PASS; }

PROGRAM(xdp_filter_ipv4)
PROGRAM(xdp_filter_ipv4_frag)
PROGRAM(xdp_filter_ipv4_opts)

char LICENSE[] SEC("license") = "GPL";
