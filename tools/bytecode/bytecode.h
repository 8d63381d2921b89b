/* SPDX-License-Identifier: GPL-2.0 */
/* BPF as text, and classic BPF as eBPF. The tests build these into a kernel module too. */
#ifndef TOOLS_BYTECODE_H
#define TOOLS_BYTECODE_H

#include <linux/filter.h>

#include "translate/source.h"

#define LD_IMM64	(BPF_LD | BPF_IMM | BPF_DW)

/* Newer than the headers of Linux 5.10. */
#ifndef BPF_PSEUDO_MAP_IDX
#define BPF_PSEUDO_MAP_IDX		5
#define BPF_PSEUDO_MAP_IDX_VALUE	6
#endif

struct spelling {
	char text[256];
};

/*
 * Spell @insn, which is number @index, as the verifier's log does. @symbol, unless
 * NULL, is what it calls or takes the address of.
 */
struct spelling disassemble(const struct bpf_insn *insn, u32 index, const char *symbol);

/* The bytes of stack that the function from @insn up to @end seems to use. */
u32 guess_stack_depth(const struct bpf_insn *insn, const struct bpf_insn *end);

/* The eBPF for one classic instruction. */
struct conversion {
	u32 count;
	struct bpf_insn insns[6];
};

/* R6 holds the skb. The scratch words lie on the stack. */
extern const struct conversion classic_prologue;

/*
 * A load of the length comes out as one from &struct __sk_buff. Jumps to other classic
 * instructions are left for the caller to aim.
 */
struct conversion convert_classic(const struct sock_filter *insn);

/* How many classic instructions @jump skips, given that it comes from the jump @insn. */
static inline u32 classic_distance(const struct sock_filter *insn, const struct bpf_insn *jump)
{
	if (BPF_OP(insn->code) == BPF_JA)
		return insn->k;
	return BPF_OP(jump->code) == BPF_JA ? insn->jf : insn->jt;
}

#endif /* TOOLS_BYTECODE_H */
