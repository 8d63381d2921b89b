/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Included ahead of the kernel's programs. Some engines run a tail call's target
 * in its caller's frame, so every caller claims a whole one, with a single store.
 */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define bpf_tail_call_static(ctx, map, slot)				\
	do {								\
		asm volatile("*(u8 *)(r10 - 512) = %0" : : "r"(0));	\
		bpf_tail_call_static(ctx, map, slot);			\
	} while (0)
