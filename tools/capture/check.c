// SPDX-License-Identifier: GPL-2.0
/* Linux's rules for a classic filter. The kernel itself answers only EINVAL. */
#include "tools/capture/capture.h"

static bool is_load(u16 code)
{
	switch (BPF_MODE(code)) {
	case BPF_IMM:
	case BPF_MEM:
	case BPF_LEN:
		return BPF_SIZE(code) == BPF_W;
	case BPF_ABS:
	case BPF_IND:
		return BPF_CLASS(code) == BPF_LD && BPF_SIZE(code) != BPF_DW;
	default:
		return code == (BPF_LDX | BPF_B | BPF_MSH);
	}
}

static bool is_opcode(u16 code)
{
	if (code > U8_MAX)
		return false;
	switch (BPF_CLASS(code)) {
	case BPF_LD:
	case BPF_LDX:
		return is_load(code);
	case BPF_ALU:
		return BPF_OP(code) <= BPF_XOR && code != (BPF_ALU | BPF_NEG | BPF_X);
	case BPF_JMP:
		return BPF_OP(code) <= BPF_JSET && code != (BPF_JMP | BPF_JA | BPF_X);
	case BPF_RET:
		return code == (BPF_RET | BPF_K) || code == (BPF_RET | BPF_A);
	case BPF_MISC:
		return code == (BPF_MISC | BPF_TAX) || code == (BPF_MISC | BPF_TXA);
	default:
		return code == BPF_ST || code == BPF_STX;
	}
}

/* @left instructions follow @insn. */
static const char *operand_fault(const struct sock_filter *insn, u32 left)
{
	switch (insn->code) {
	case BPF_ALU | BPF_DIV | BPF_K:
	case BPF_ALU | BPF_MOD | BPF_K:
		return insn->k ? NULL : "divides by zero";
	case BPF_ALU | BPF_LSH | BPF_K:
	case BPF_ALU | BPF_RSH | BPF_K:
		return insn->k < 32 ? NULL : "shifts by a constant of 32 or more";
	case BPF_LD | BPF_MEM:
	case BPF_LDX | BPF_MEM:
	case BPF_ST:
	case BPF_STX:
		return insn->k < BPF_MEMWORDS ? NULL : "uses a scratch word past M[15]";
	case BPF_LD | BPF_W | BPF_ABS:
	case BPF_LD | BPF_H | BPF_ABS:
	case BPF_LD | BPF_B | BPF_ABS:
		if (insn->k >= SKF_AD_OFF && (insn->k % 4 || insn->k >= SKF_AD_OFF + SKF_AD_MAX))
			return "loads an unknown extension";
		return NULL;
	case BPF_JMP | BPF_JA:
		if ((s32)insn->k < 0)
			return "jumps backward, as \"protochain\" does";
		return insn->k < left ? NULL : "jumps past its end";
	}
	if (BPF_CLASS(insn->code) == BPF_JMP && max(insn->jt, insn->jf) >= left)
		return "jumps past its end";
	return NULL;
}

/* @unset has, for each instruction, the scratch words that some way there has not written. */
static const char *follow_scratch(const struct sock_filter *insn, u16 *unset)
{
	switch (insn->code) {
	case BPF_LD | BPF_MEM:
	case BPF_LDX | BPF_MEM:
		if (*unset & BIT(insn->k))
			return "reads a scratch word before it is written";
		break;
	case BPF_ST:
	case BPF_STX:
		*unset &= ~BIT(insn->k);
		break;
	case BPF_JMP | BPF_JA:
		unset[1 + insn->k] |= *unset;
		return NULL;
	}
	unset[1 + (BPF_CLASS(insn->code) == BPF_JMP ? insn->jt : 0)] |= *unset;
	unset[1 + (BPF_CLASS(insn->code) == BPF_JMP ? insn->jf : 0)] |= *unset;
	return NULL;
}

char *check_classic(const struct sock_fprog *filter)
{
	u16 unset[BPF_MAXINSNS + 1] = { U16_MAX };

	if (!filter->len)
		return xasprintf("the kernel takes no filter without instructions");
	if (filter->len > BPF_MAXINSNS)
		return xasprintf("the kernel takes no filter of more than %u instructions",
				 BPF_MAXINSNS);
	for (u32 i = 0; i < filter->len; i++) {
		const struct sock_filter *insn = &filter->filter[i];
		const char *fault = "has an unknown opcode";

		if (is_opcode(insn->code))
			fault = operand_fault(insn, filter->len - i - 1) ?:
				follow_scratch(insn, &unset[i]);
		if (!fault && i == filter->len - 1 && BPF_CLASS(insn->code) != BPF_RET)
			fault = "does not end with a return";
		if (fault)
			return xasprintf("the kernel takes no filter that %s (instruction %u)",
					 fault, i);
	}
	return NULL;
}

u32 classic_extent(const struct sock_fprog *filter)
{
	u32 i, farthest = 0;

	for (i = 0; i <= farthest; i++) {
		const struct sock_filter *insn = &filter->filter[i];
		u32 skip = 0;

		if (BPF_CLASS(insn->code) == BPF_JMP)
			skip = BPF_OP(insn->code) == BPF_JA ? insn->k : max(insn->jt, insn->jf);
		if (BPF_CLASS(insn->code) != BPF_RET)
			farthest = max(farthest, i + 1 + skip);
	}
	return i;
}
