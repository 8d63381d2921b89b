// SPDX-License-Identifier: GPL-2.0
/* Classic BPF into eBPF. A and X are 32-bit registers, and packet loads stay whole. */
#include "tools/bytecode/bytecode.h"

enum classic_reg {
	REG_ACC		= BPF_REG_0,
	REG_SKB		= BPF_REG_6,
	REG_INDEX	= BPF_REG_7,
	REG_SAVED	= BPF_REG_8,
};

#define MOV32_X		(BPF_ALU | BPF_MOV | BPF_X)
#define MOV32_K		(BPF_ALU | BPF_MOV | BPF_K)
#define SKB_LEN		offsetof(struct __sk_buff, len)

const struct conversion classic_prologue = { 3, {
	{ BPF_ALU64 | BPF_MOV | BPF_X, REG_SKB, BPF_REG_1 },
	{ MOV32_K, REG_ACC },
	{ MOV32_K, REG_INDEX },
} };

static void emit(struct conversion *c, u8 code, u8 dst, u8 src, s16 off, s32 imm)
{
	c->insns[c->count++] = (struct bpf_insn){ code, dst, src, off, imm };
}

static s16 scratch_offset(u32 word)
{
	return -4 * ((s16)word + 1);
}

static void convert_load(struct conversion *c, const struct sock_filter *insn)
{
	u8 dst = BPF_CLASS(insn->code) == BPF_LD ? REG_ACC : REG_INDEX;

	switch (BPF_MODE(insn->code)) {
	case BPF_IMM:
		emit(c, MOV32_K, dst, 0, 0, insn->k);
		break;
	case BPF_MEM:
		emit(c, BPF_LDX | BPF_MEM | BPF_W, dst, BPF_REG_10, scratch_offset(insn->k), 0);
		break;
	case BPF_LEN:
		emit(c, BPF_LDX | BPF_MEM | BPF_W, dst, REG_SKB, SKB_LEN, 0);
		break;
	case BPF_MSH:
		emit(c, MOV32_X, REG_SAVED, REG_ACC, 0, 0);
		emit(c, BPF_LD | BPF_ABS | BPF_B, 0, 0, 0, insn->k);
		emit(c, BPF_ALU | BPF_AND | BPF_K, REG_ACC, 0, 0, 0xf);
		emit(c, BPF_ALU | BPF_LSH | BPF_K, REG_ACC, 0, 0, 2);
		emit(c, MOV32_X, REG_INDEX, REG_ACC, 0, 0);
		emit(c, MOV32_X, REG_ACC, REG_SAVED, 0, 0);
		break;
	default:
		emit(c, insn->code, 0, BPF_MODE(insn->code) == BPF_IND ? REG_INDEX : 0, 0, insn->k);
	}
}

/* @code takes A, and X or the constant as @insn says. */
static void emit_on_acc(struct conversion *c, u8 code, const struct sock_filter *insn)
{
	if (BPF_SRC(insn->code) == BPF_X)
		emit(c, code | BPF_X, REG_ACC, REG_INDEX, 0, 0);
	else
		emit(c, code, REG_ACC, 0, 0, code == (BPF_ALU | BPF_NEG) ? 0 : insn->k);
}

static void emit_return(struct conversion *c, u32 verdict)
{
	emit(c, MOV32_K, REG_ACC, 0, 0, verdict);
	emit(c, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

static void convert_alu(struct conversion *c, const struct sock_filter *insn)
{
	u8 op = BPF_OP(insn->code);

	/* Division by zero ends a classic filter, and rejects the packet. */
	if ((op == BPF_DIV || op == BPF_MOD) && BPF_SRC(insn->code) == BPF_X) {
		emit(c, BPF_JMP32 | BPF_JNE | BPF_K, REG_INDEX, 0, 2, 0);
		emit_return(c, 0);
	}
	emit_on_acc(c, BPF_ALU | op, insn);
}

struct conversion convert_classic(const struct sock_filter *insn)
{
	struct conversion result = {}, *c = &result;

	switch (BPF_CLASS(insn->code)) {
	case BPF_LD:
	case BPF_LDX:
		convert_load(c, insn);
		break;
	case BPF_ST:
	case BPF_STX:
		emit(c, BPF_STX | BPF_MEM | BPF_W, BPF_REG_10,
		     insn->code == BPF_ST ? REG_ACC : REG_INDEX, scratch_offset(insn->k), 0);
		break;
	case BPF_ALU:
		convert_alu(c, insn);
		break;
	case BPF_JMP:
		if (BPF_OP(insn->code) != BPF_JA)
			emit_on_acc(c, BPF_JMP32 | BPF_OP(insn->code), insn);
		if (BPF_OP(insn->code) == BPF_JA ? insn->k : insn->jf)
			emit(c, BPF_JMP | BPF_JA, 0, 0, 0, 0);
		break;
	case BPF_RET:
		if (BPF_RVAL(insn->code) == BPF_K)
			emit_return(c, insn->k);
		else
			emit(c, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
		break;
	case BPF_MISC:
		if (BPF_MISCOP(insn->code) == BPF_TAX)
			emit(c, MOV32_X, REG_INDEX, REG_ACC, 0, 0);
		else
			emit(c, MOV32_X, REG_ACC, REG_INDEX, 0, 0);
	}
	return result;
}
