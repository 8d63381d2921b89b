// SPDX-License-Identifier: GPL-2.0
/* Apart from the other features, since no program of this file loads without the kernel's BTF. */

/* Only newer headers have this type, so theirs is put out of the way. */
#define bpf_iter_num unused_bpf_iter_num
#include <linux/bpf.h>
#undef bpf_iter_num
#include <bpf/bpf_helpers.h>

struct bpf_iter_num {
	__u64 opaque;
};

extern int bpf_iter_num_new(struct bpf_iter_num *it, int start, int end) __ksym;
extern int *bpf_iter_num_next(struct bpf_iter_num *it) __ksym;
extern void bpf_iter_num_destroy(struct bpf_iter_num *it) __ksym;

SEC("tc")
int kfuncs(struct __sk_buff *skb)
{
	struct bpf_iter_num numbers;
	int *number, sum = 0;

	bpf_iter_num_new(&numbers, -3, skb->len);
	while ((number = bpf_iter_num_next(&numbers)))
		sum += *number;
	bpf_iter_num_destroy(&numbers);
	return sum;
}

char LICENSE[] SEC("license") = "GPL";
