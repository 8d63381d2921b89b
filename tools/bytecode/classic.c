// SPDX-License-Identifier: GPL-2.0
/*
 * Classic BPF into the compiler's instructions. A and X are 32-bit registers,
 * the scratch words lie on the stack, and packet loads stay single instructions.
 */
#include "tools/offline/offline.h"

enum classic_reg {
	REG_ACC		= BPF_REG_0,
	REG_SKB		= BPF_REG_6,
	REG_INDEX	= BPF_REG_7,
	REG_SAVED	= BPF_REG_8,
};

#define MOV32_X		(BPF_ALU | BPF_MOV | BPF_X)
#define MOV32_K		(BPF_ALU | BPF_MOV | BPF_K)

struct converter {
	struct offline *program;
	u32 *starts;		/* where each classic instruction begins; 0 until known */
};

static void emit(struct converter *c, u8 code, u8 dst, u8 src, s16 off, s32 imm)
{
	struct bpf_insn insn = { code, dst, src, off, imm };

	offline_emit(c->program, insn, (struct origin){});
}

static s16 scratch_offset(u32 word)
{
	return -4 * ((s16)word + 1);
}

static void emit_packet_load(struct converter *c, u8 code, u32 offset)
{
	emit(c, code, 0, BPF_MODE(code) == BPF_IND ? REG_INDEX : 0,
	     offline_packet_helper(c->program, code), offset);
}

static void convert_load(struct converter *c, const struct sock_filter *insn)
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
		emit(c, BPF_LDX | BPF_MEM | BPF_W, dst, REG_SKB, offline_layout.skb_len, 0);
		break;
	case BPF_MSH:
		emit(c, MOV32_X, REG_SAVED, REG_ACC, 0, 0);
		emit_packet_load(c, BPF_LD | BPF_ABS | BPF_B, insn->k);
		emit(c, BPF_ALU | BPF_AND | BPF_K, REG_ACC, 0, 0, 0xf);
		emit(c, BPF_ALU | BPF_LSH | BPF_K, REG_ACC, 0, 0, 2);
		emit(c, MOV32_X, REG_INDEX, REG_ACC, 0, 0);
		emit(c, MOV32_X, REG_ACC, REG_SAVED, 0, 0);
		break;
	default:
		if (BPF_MODE(insn->code) == BPF_ABS && insn->k >= SKF_AD_OFF)
			die(EXIT_BAD_INPUT, "the expression reads more than the packet, %s",
			    "which only a kernel can translate: use \"rejit dump socket PID\"");
		emit_packet_load(c, insn->code, insn->k);
	}
}

/* @code takes A, and X or the constant as @insn says. */
static void emit_on_acc(struct converter *c, u8 code, const struct sock_filter *insn, s16 off)
{
	if (BPF_SRC(insn->code) == BPF_X)
		emit(c, code | BPF_X, REG_ACC, REG_INDEX, off, 0);
	else
		emit(c, code, REG_ACC, 0, off, code == (BPF_ALU | BPF_NEG) ? 0 : insn->k);
}

static void emit_return(struct converter *c, u32 verdict)
{
	emit(c, MOV32_K, REG_ACC, 0, 0, verdict);
	emit(c, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

static void convert_alu(struct converter *c, const struct sock_filter *insn)
{
	u8 op = BPF_OP(insn->code);

	/* Division by zero ends a classic filter, and rejects the packet. */
	if ((op == BPF_DIV || op == BPF_MOD) && BPF_SRC(insn->code) == BPF_X) {
		emit(c, BPF_JMP32 | BPF_JNE | BPF_K, REG_INDEX, 0, 2, 0);
		emit_return(c, 0);
	}
	emit_on_acc(c, BPF_ALU | op, insn, 0);
}

/* From the instruction about to be emitted. At most 6 * BPF_MAXINSNS, so it fits. */
static s16 distance_to(const struct converter *c, u32 target)
{
	return c->starts[target] - c->program->nr_insns - 1;
}

static void convert_jump(struct converter *c, const struct sock_filter *insn, u32 next)
{
	bool always = BPF_OP(insn->code) == BPF_JA;
	u32 otherwise = next + (always ? insn->k : insn->jf);

	if (!always)
		emit_on_acc(c, BPF_JMP32 | BPF_OP(insn->code), insn,
			    distance_to(c, next + insn->jt));
	if (otherwise != next)
		emit(c, BPF_JMP | BPF_JA, 0, 0, distance_to(c, otherwise), 0);
}

static void convert(struct converter *c, const struct sock_filter *insn, u32 next)
{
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
		convert_jump(c, insn, next);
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
}

void import_classic(struct offline *program, const struct sock_fprog *filter)
{
	struct converter c = { program, xcalloc(filter->len, sizeof(*c.starts)) };

	program->classic = true;
	offline_begin_subprog(program);

	/* No size depends on a distance, so the second round knows where every jump lands. */
	for (int round = 0; round < 2; round++) {
		program->nr_insns = 0;
		emit(&c, BPF_ALU64 | BPF_MOV | BPF_X, REG_SKB, BPF_REG_1, 0, 0);
		emit(&c, MOV32_K, REG_ACC, 0, 0, 0);
		emit(&c, MOV32_K, REG_INDEX, 0, 0, 0);
		for (u32 i = 0; i < filter->len; i++) {
			c.starts[i] = program->nr_insns;
			convert(&c, &filter->filter[i], i + 1);
		}
	}
	free(c.starts);
}
