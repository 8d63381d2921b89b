/* SPDX-License-Identifier: GPL-2.0 */
/* What differs from one kernel to the next, and how the module finds it out. */
#ifndef REJIT_KERNEL_H
#define REJIT_KERNEL_H

#include "runtime/base/base.h"
#include "runtime/kernel/compat.h"

/* ref.c */
int rejit_ref_get(struct rejit_ref *ref, const struct rejit_subject *subject,
		  struct rejit_error *error);
void rejit_ref_put(struct rejit_ref *ref);
u64 rejit_cookie(const void *address, const void *bytes, size_t size);
void rejit_filter_put(struct sk_filter *filter);

/* Every helper's ID is below this. */
#define REJIT_NR_HELPER_IDS	256

/* What counts towards the limit on tail calls. */
enum rejit_counting {
	REJIT_COUNTS_OTHERWISE,		/* or the probe could not be run */
	REJIT_COUNTS_CALLS,
	REJIT_COUNTS_TRIES,		/* one that finds its slot empty counts too */
};

/**
 * struct rejit_kernel - what probe.c has found out
 * @jit_refusal: why no JITed eBPF program can be taken, or NULL
 * @counting: of the interpreter, and of the JIT
 * @interpreter: its entry with the largest stack, which is not exported
 * @inlined_helpers: those whose IDs the verifier leaves in a call, for the JIT to inline
 * @ignores_nospec: the JIT is known to emit nothing for a speculation barrier
 * @tail_call_size: of the JIT's code for one, in bytes; or 0
 * @cfi_hash: what kCFI wants in front of a program's code
 */
extern struct rejit_kernel {
	const char *jit_refusal;
	enum rejit_counting counting[2];
	unsigned int (*interpreter)(const void *ctx, const struct bpf_insn *insns);
	DECLARE_BITMAP(inlined_helpers, REJIT_NR_HELPER_IDS);
	bool ignores_nospec;
	u32 tail_call_size;
	u32 cfi_hash;
} rejit_kernel;

/* Whether the JIT takes the imm of this call for a helper's ID, and not for an offset. */
static inline bool rejit_jit_inlines(const struct bpf_insn *call)
{
	return !call->src_reg && (u32)call->imm < REJIT_NR_HELPER_IDS &&
	       test_bit(call->imm, rejit_kernel.inlined_helpers);
}

void rejit_probe_kernel(void);
struct bpf_prog *rejit_probe_identity(enum bpf_prog_type type);
struct bpf_prog *rejit_alloc_tail_calls(u32 count);
struct bpf_prog *rejit_make_tail_calls(u32 count);
void rejit_describe_probes(char *text, size_t size);

/* sysctl.c */
long rejit_jit_enable(void);
long rejit_jit_harden(void);
long rejit_jit_limit(void);
void rejit_jit_borrow(long bytes);
void rejit_sysctl_exit(void);

/* stats.c */
void rejit_read_stats(const struct bpf_prog *prog, struct rejit_info *info);

#endif /* REJIT_KERNEL_H */
