// SPDX-License-Identifier: GPL-2.0
/* Loads of each size that may fault: from a real socket buffer, and from nowhere. */
#include <linux/bpf.h>
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#define NOWHERE	0x7ead000000000000

struct sk_buff {
	char cb[48];
} __attribute__((preserve_access_index));

extern void *bpf_cast_to_kern_ctx(void *ctx) __ksym;
extern void *bpf_rdonly_cast(const void *object, __u32 type) __ksym;

/* A program's own part of the control block starts 8 bytes in. Each size adds to the result. */
static __always_inline int count_negative(const void *address)
{
	const struct sk_buff *skb = bpf_rdonly_cast(address, bpf_core_type_id_kernel(*skb));
	const volatile void *own = skb->cb + 8;

	return (*(const volatile __u8 *)own == 0xff) + (*(const volatile __u16 *)own == 0xffff) +
	       (*(const volatile __u32 *)own == ~0U) + (*(const volatile __u64 *)own == ~0ULL) +
	       (*(const volatile __s8 *)own < 0L) + (*(const volatile __s16 *)own < 0L) +
	       (*(const volatile __s32 *)own < 0L);
}

SEC("tc")
int faulting(struct __sk_buff *skb)
{
	skb->cb[0] = ~0U;
	skb->cb[1] = ~0U;
	return count_negative(bpf_cast_to_kern_ctx(skb)) + 10 * count_negative((void *)NOWHERE);
}

char LICENSE[] SEC("license") = "GPL";
