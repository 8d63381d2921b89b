// SPDX-License-Identifier: GPL-2.0
/*
 * BPF instructions as text, to head the native code in a listing. Jumps name
 * their target's index, since the instructions between are often not shown.
 */
#include "tools/bytecode/bytecode.h"

#define OP_INDEX(op)		((op) >> 4)
#define append(out, ...)	rejit_append(out, sizeof(struct spelling), __VA_ARGS__)

/* The interpreter's own opcode for a call to a subprogram. */
#define INTERPRETED_CALL	0xe0

static const char *const alu_operators[16] = {
	[OP_INDEX(BPF_ADD)] = "+=",	[OP_INDEX(BPF_SUB)] = "-=",
	[OP_INDEX(BPF_MUL)] = "*=",	[OP_INDEX(BPF_DIV)] = "/=",
	[OP_INDEX(BPF_OR)] = "|=",	[OP_INDEX(BPF_AND)] = "&=",
	[OP_INDEX(BPF_LSH)] = "<<=",	[OP_INDEX(BPF_RSH)] = ">>=",
	[OP_INDEX(BPF_MOD)] = "%=",	[OP_INDEX(BPF_XOR)] = "^=",
	[OP_INDEX(BPF_MOV)] = "=",	[OP_INDEX(BPF_ARSH)] = "s>>=",
};

static const char *const conditions[16] = {
	[OP_INDEX(BPF_JEQ)] = "==",	[OP_INDEX(BPF_JNE)] = "!=",
	[OP_INDEX(BPF_JGT)] = ">",	[OP_INDEX(BPF_JGE)] = ">=",
	[OP_INDEX(BPF_JLT)] = "<",	[OP_INDEX(BPF_JLE)] = "<=",
	[OP_INDEX(BPF_JSGT)] = "s>",	[OP_INDEX(BPF_JSGE)] = "s>=",
	[OP_INDEX(BPF_JSLT)] = "s<",	[OP_INDEX(BPF_JSLE)] = "s<=",
	[OP_INDEX(BPF_JSET)] = "&",
};

static int access_bits(const struct bpf_insn *insn)
{
	static const int bits[] = { 32, 16, 8, 64 };

	return bits[BPF_SIZE(insn->code) >> 3];
}

static char register_prefix(const struct bpf_insn *insn)
{
	u8 class = BPF_CLASS(insn->code);

	return class == BPF_ALU || class == BPF_JMP32 ? 'w' : 'r';
}

static void print_operand(char *out, const struct bpf_insn *insn)
{
	if (BPF_SRC(insn->code) == BPF_X)
		append(out, "%c%d", register_prefix(insn), insn->src_reg);
	else
		append(out, insn->imm > U16_MAX ? "%#x" : "%d", insn->imm);
}

static void print_alu(char *out, const struct bpf_insn *insn)
{
	char prefix = register_prefix(insn);
	u8 op = BPF_OP(insn->code);
	int dst = insn->dst_reg;

	if (op == BPF_END) {
		const char *order = BPF_SRC(insn->code) == BPF_TO_BE ? "be" : "le";

		append(out, "r%d = %s%d r%d", dst, prefix == 'r' ? "bswap" : order, insn->imm,
			dst);
	} else if (op == BPF_NEG) {
		append(out, "%c%d = -%c%d", prefix, dst, prefix, dst);
	} else if (op == BPF_MOV && insn->off == REJIT_MOV_PERCPU) {
		append(out, "r%d = this_cpu_ptr(r%d)", dst, insn->src_reg);
	} else if (op == BPF_MOV && insn->off) {
		append(out, "%c%d = (s%d)%c%d", prefix, dst, insn->off, prefix, insn->src_reg);
	} else {
		append(out, "%c%d %s%s ", prefix, dst, insn->off ? "s" : "",
			alu_operators[OP_INDEX(op)] ?: "?");
		print_operand(out, insn);
	}
}

static void print_jump(char *out, const struct bpf_insn *insn, u32 next, const char *symbol)
{
	u8 op = BPF_OP(insn->code);

	if (insn->code == REJIT_THROW) {
		append(out, "call bpf_throw");
	} else if (insn->code == REJIT_TAIL_CALL) {
		append(out, "call bpf_tail_call");
	} else if (op == BPF_CALL || op == INTERPRETED_CALL) {
		append(out, "call %s", symbol ?: (insn->src_reg ? "subprogram" : "helper"));
	} else if (op == BPF_EXIT) {
		append(out, "exit");
	} else if (op == BPF_JA) {
		append(out, "goto %u",
			next + (BPF_CLASS(insn->code) == BPF_JMP32 ? insn->imm : insn->off));
	} else {
		append(out, "if %c%d %s ", register_prefix(insn), insn->dst_reg,
			conditions[OP_INDEX(op)] ?: "?");
		print_operand(out, insn);
		append(out, " goto %u", next + insn->off);
	}
}

static void print_address(char *out, const struct bpf_insn *insn, int base)
{
	u8 mode = BPF_MODE(insn->code);

	append(out, "(%c%d *)(r%d %c %d)",
	       mode == BPF_MEMSX || mode == REJIT_FAULTING_SX ? 's' : 'u',
		access_bits(insn), base, insn->off < 0 ? '-' : '+', abs(insn->off));
}

static const char *atomic_name(s32 imm)
{
	switch (imm) {
	case BPF_ADD:			return "atomic_add";
	case BPF_AND:			return "atomic_and";
	case BPF_OR:			return "atomic_or";
	case BPF_XOR:			return "atomic_xor";
	case BPF_ADD | BPF_FETCH:	return "atomic_fetch_add";
	case BPF_AND | BPF_FETCH:	return "atomic_fetch_and";
	case BPF_OR | BPF_FETCH:	return "atomic_fetch_or";
	case BPF_XOR | BPF_FETCH:	return "atomic_fetch_xor";
	case BPF_XCHG:			return "atomic_xchg";
	case BPF_CMPXCHG:		return "atomic_cmpxchg";
	case BPF_LOAD_ACQ:		return "load_acquire";
	case BPF_STORE_REL:		return "store_release";
	default:			return "?";
	}
}

static void print_atomic(char *out, const struct bpf_insn *insn)
{
	bool is_load = insn->imm == BPF_LOAD_ACQ;

	if (is_load)
		append(out, "r%d = ", insn->dst_reg);
	else if (insn->imm & BPF_FETCH)
		append(out, "r%d = ", insn->imm == BPF_CMPXCHG ? BPF_REG_0 : insn->src_reg);
	append(out, "%s(", atomic_name(insn->imm));
	print_address(out, insn, is_load ? insn->src_reg : insn->dst_reg);
	if (!is_load)
		append(out, ", %sr%d", insn->imm == BPF_CMPXCHG ? "r0, " : "", insn->src_reg);
	append(out, ")");
}

static void print_store(char *out, const struct bpf_insn *insn)
{
	append(out, "*");
	print_address(out, insn, insn->dst_reg);
	if (BPF_CLASS(insn->code) == BPF_ST)
		append(out, " = %d", insn->imm);
	else
		append(out, " = r%d", insn->src_reg);
}

static void print_special_load(char *out, const struct bpf_insn *insn, const char *symbol)
{
	if (BPF_MODE(insn->code) == BPF_ABS)
		append(out, "r0 = *(u%d *)skb[%d]", access_bits(insn), insn->imm);
	else if (BPF_MODE(insn->code) == BPF_IND)
		append(out, "r0 = *(u%d *)skb[r%d + %d]", access_bits(insn), insn->src_reg,
			insn->imm);
	else if (insn->code != LD_IMM64)
		append(out, "?");
	else if (symbol)
		append(out, "r%d = &%s", insn->dst_reg, symbol);
	else if (insn->src_reg == BPF_PSEUDO_MAP_FD || insn->src_reg == BPF_PSEUDO_MAP_IDX)
		append(out, "r%d = map[id:%u]", insn->dst_reg, insn->imm);
	else if (insn->src_reg == BPF_PSEUDO_MAP_VALUE ||
		 insn->src_reg == BPF_PSEUDO_MAP_IDX_VALUE)
		append(out, "r%d = map[id:%u][0] + %u", insn->dst_reg, insn->imm, insn[1].imm);
	else
		append(out, "r%d = %#llx", insn->dst_reg, (u64)insn[1].imm << 32 | (u32)insn->imm);
}

static void print_insn(char *out, const struct bpf_insn *insn, u32 index, const char *symbol)
{
	switch (BPF_CLASS(insn->code)) {
	case BPF_ALU:
	case BPF_ALU64:
		print_alu(out, insn);
		break;
	case BPF_JMP:
	case BPF_JMP32:
		print_jump(out, insn, index + 1, symbol);
		break;
	case BPF_LD:
		print_special_load(out, insn, symbol);
		break;
	case BPF_LDX:
		append(out, "r%d = *", insn->dst_reg);
		print_address(out, insn, insn->src_reg);
		break;
	default:
		if (insn->code == REJIT_NOSPEC)
			append(out, "nospec");
		else if (BPF_MODE(insn->code) == BPF_ATOMIC)
			print_atomic(out, insn);
		else
			print_store(out, insn);
	}
}

struct spelling disassemble(const struct bpf_insn *insn, u32 index, const char *symbol)
{
	struct spelling out = {};

	print_insn(out.text, insn, index, symbol);
	return out;
}
