/* SPDX-License-Identifier: GPL-2.0 */
/* Programs of any length, whose results depend on all of their instructions. */
#ifndef SELFTESTS_LONG_PROGRAMS_H
#define SELFTESTS_LONG_PROGRAMS_H

#include <stdlib.h>

#include "support.h"

#define WORDS	64

static inline int long_programs_map(void)
{
	__u64 *words;
	int map = shared_value(WORDS * sizeof(*words), &words);

	for (unsigned int i = 0; map >= 0 && i < WORDS; i++)
		words[i] = 0x9e3779b97f4a7c15ULL * (i + 1);
	return map;
}

/*
 * Mixes words of the map into R0, in a program whose length is a multiple of 8. The verifier
 * has nothing to patch, which takes it long.
 */
static inline struct bpf_insn mixing_insn(unsigned int i)
{
	switch (i % 8) {
	case 0:
		return BPF_LDX_MEM(BPF_DW, BPF_REG_1, BPF_REG_6, i / 8 % WORDS * 8);
	case 1:
		return i % 64 == 1 ? BPF_JMP_REG(BPF_JGT, BPF_REG_1, BPF_REG_0, 1) :
				     BPF_ALU64_REG(BPF_XOR, BPF_REG_1, BPF_REG_0);
	case 2:
		return BPF_ALU64_REG(BPF_ADD, BPF_REG_0, BPF_REG_1);
	case 3:
		return BPF_ALU64_IMM(BPF_RSH, BPF_REG_1, i % 29 + 1);
	case 4:
		return BPF_ALU64_REG(BPF_SUB, BPF_REG_0, BPF_REG_1);
	case 5:
		return BPF_ALU64_IMM(BPF_XOR, BPF_REG_0, i);
	case 6:
		return BPF_ALU64_IMM(BPF_LSH, BPF_REG_1, i % 13 + 1);
	default:
		return BPF_ALU64_REG(BPF_ADD, BPF_REG_0, BPF_REG_1);
	}
}

/* Long in native code, and so a quick way to fill the arena. */
static inline struct bpf_insn wordy_insn(unsigned int i)
{
	return BPF_ALU64_IMM(i % 2 ? BPF_MUL : BPF_XOR, BPF_REG_0, 0x92345671 + 2 * i);
}

static inline int load_long(int map, unsigned int count,
			    struct bpf_insn (*body)(unsigned int i))
{
	const struct bpf_insn start[] = {
		BPF_LD_MAP_VALUE(BPF_REG_6, map, 0),
		BPF_LDX_MEM(BPF_DW, BPF_REG_0, BPF_REG_6, 8),
	};
	struct bpf_insn *insns = calloc(count, sizeof(*insns));
	int prog;

	memcpy(insns, start, sizeof(start));
	for (unsigned int i = ARRAY_SIZE(start); i < count - 1; i++)
		insns[i] = body(i - ARRAY_SIZE(start));
	insns[count - 1] = BPF_EXIT_INSN();
	prog = prog_load(BPF_PROG_TYPE_SCHED_CLS, insns, count);
	free(insns);
	return prog;
}

#endif /* SELFTESTS_LONG_PROGRAMS_H */
