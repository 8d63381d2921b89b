// SPDX-License-Identifier: GPL-2.0
/* How much stack a function uses, where there is no verifier to ask. */
#include "tools/bytecode/bytecode.h"

#define MAX_FRAME	512

/* A register's distance from the frame pointer, while it is known to have one. */
struct frame_ref {
	bool known;
	s64 offset;
};

/* Follow @insn in @regs, and return the frame offset that it forms or touches, or 0. */
static s64 frame_reach(const struct bpf_insn *insn, struct frame_ref *regs)
{
	struct frame_ref *dst = &regs[insn->dst_reg], src = regs[insn->src_reg];

	switch (insn->code) {
	case BPF_ALU64 | BPF_MOV | BPF_X:
		*dst = src;
		return 0;
	case BPF_ALU64 | BPF_ADD | BPF_K:
		dst->offset += insn->imm;
		return dst->known ? dst->offset : 0;
	case BPF_ALU64 | BPF_ADD | BPF_X:
		if (!dst->known)
			*dst = src;
		return 0;
	}

	switch (BPF_CLASS(insn->code)) {
	case BPF_ST:
	case BPF_STX:
		return dst->known ? dst->offset + insn->off : 0;
	case BPF_LDX:
		dst->known = false;
		return src.known ? src.offset + insn->off : 0;
	case BPF_LD:
	case BPF_ALU:
	case BPF_ALU64:
		dst->known = false;
	}
	return 0;
}

/* Clang forms each address next to its use, so one sweep finds them. */
u32 guess_stack_depth(const struct bpf_insn *insn, const struct bpf_insn *end)
{
	struct frame_ref regs[16] = {};
	s64 lowest = 0;

	for (; insn < end; insn++) {
		regs[BPF_REG_10] = (struct frame_ref){ .known = true };
		lowest = min(lowest, frame_reach(insn, regs));
	}
	return min_t(u64, -lowest, MAX_FRAME);
}
