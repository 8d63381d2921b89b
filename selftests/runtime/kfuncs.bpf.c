// SPDX-License-Identifier: GPL-2.0
/* Apart from the other features, since no program of this file loads without the kernel's BTF. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

/* The kernel calls it bpf_iter_num, which only newer headers have. */
struct iterator {
	__u64 opaque;
};

extern int bpf_iter_num_new(struct iterator *it, int start, int end) __ksym;
extern int *bpf_iter_num_next(struct iterator *it) __ksym;
extern void bpf_iter_num_destroy(struct iterator *it) __ksym;

SEC("tc")
int kfuncs(struct __sk_buff *skb)
{
	struct iterator numbers;
	int *number, sum = 0;

	bpf_iter_num_new(&numbers, -3, skb->len);
	while ((number = bpf_iter_num_next(&numbers)))
		sum += *number;
	bpf_iter_num_destroy(&numbers);
	return sum;
}

char LICENSE[] SEC("license") = "GPL";
