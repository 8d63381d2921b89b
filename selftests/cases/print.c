// SPDX-License-Identifier: GPL-2.0
/* Print a case, much as the verifier's log would. */
#include "cases/case.h"

static const char * const alu_names[16] = {
	"+=", "-=", "*=", "/=", "|=", "&=", "<<=", ">>=", "neg", "%=", "^=", "=", "s>>=", "end",
};

static const char * const jump_names[16] = {
	"", "==", ">", ">=", "&", "!=", "s>", "s>=", "", "", "<", "<=", "s<", "s<=",
};

static void format_source(const struct bpf_insn *insn, char bank, char *text, size_t size)
{
	if (BPF_SRC(insn->code) == BPF_X)
		snprintf(text, size, "%c%u", bank, insn->src_reg);
	else
		snprintf(text, size, insn->imm < 10 ? "%d" : "%#x", insn->imm);
}

static void format_alu(const struct bpf_insn *insn, char *text, size_t size)
{
	char bank = BPF_CLASS(insn->code) == BPF_ALU64 ? 'r' : 'w', source[16];
	const char *name = alu_names[BPF_OP(insn->code) >> 4];
	u8 dst = insn->dst_reg;

	format_source(insn, bank, source, sizeof(source));
	if (BPF_OP(insn->code) == BPF_END)
		snprintf(text, size, "r%u = %s%d r%u", dst,
			 bank == 'r' ? "bswap" : BPF_SRC(insn->code) ? "be" : "le", insn->imm, dst);
	else if (BPF_OP(insn->code) == BPF_NEG)
		snprintf(text, size, "%c%u = -%c%u", bank, dst, bank, dst);
	else if (BPF_OP(insn->code) == BPF_MOV && insn->off == REJIT_MOV_PERCPU)
		snprintf(text, size, "r%u = this_cpu_ptr(%s)", dst, source);
	else if (BPF_OP(insn->code) == BPF_MOV && insn->off)
		snprintf(text, size, "%c%u = (s%d)%s", bank, dst, insn->off, source);
	else
		snprintf(text, size, "%c%u %s%s %s", bank, dst, insn->off ? "s" : "", name, source);
}

static void format_jump(const struct bpf_insn *insn, char *text, size_t size)
{
	char bank = BPF_CLASS(insn->code) == BPF_JMP ? 'r' : 'w', source[16];

	format_source(insn, bank, source, sizeof(source));
	if (insn->code == REJIT_TAIL_CALL)
		snprintf(text, size, "tail call");
	else if (insn->code == REJIT_THROW)
		snprintf(text, size, "throw");
	else if (BPF_OP(insn->code) == BPF_EXIT)
		snprintf(text, size, "exit");
	else if (BPF_OP(insn->code) == BPF_CALL)
		snprintf(text, size, insn->src_reg ? "call %+d" : "call helper %d", insn->imm);
	else if (BPF_OP(insn->code) == BPF_JA)
		snprintf(text, size, "goto %+d", bank == 'r' ? insn->off : insn->imm);
	else
		snprintf(text, size, "if %c%u %s %s goto %+d", bank, insn->dst_reg,
			 jump_names[BPF_OP(insn->code) >> 4], source, insn->off);
}

static void format_memory(const struct bpf_insn *insn, char *text, size_t size)
{
	u8 class = BPF_CLASS(insn->code), dst = insn->dst_reg, src = insn->src_reg;
	u32 bits = 8 * size_bytes(insn->code);
	char place[32];

	snprintf(place, sizeof(place), "*(%c%u *)(r%u %+d)",
		 BPF_MODE(insn->code) == BPF_MEMSX ? 's' : 'u', bits,
		 class == BPF_LDX ? src : dst, insn->off);
	if (insn->code == REJIT_NOSPEC)
		snprintf(text, size, "nospec");
	else if (insn->code == LD_IMM64 && src)
		snprintf(text, size, "r%u = %smap %d %+d", dst,
			 src == BPF_PSEUDO_MAP_IDX ? "" : "value of ", insn->imm, insn[1].imm);
	else if (insn->code == LD_IMM64)
		snprintf(text, size, "r%u = 0x%08x%08x", dst, insn[1].imm, insn->imm);
	else if (class == BPF_LD && BPF_MODE(insn->code) == BPF_ABS)
		snprintf(text, size, "r0 = *(u%u *)skb[%d]", bits, insn->imm);
	else if (class == BPF_LD)
		snprintf(text, size, "r0 = *(u%u *)skb[r%u %+d]", bits, src, insn->imm);
	else if (class == BPF_LDX)
		snprintf(text, size, "r%u = %s%s", dst, place, insn->imm ? " (context)" : "");
	else if (class == BPF_ST)
		snprintf(text, size, "%s = %d", place, insn->imm);
	else if (BPF_MODE(insn->code) == BPF_ATOMIC)
		snprintf(text, size, "atomic %#x %s, r%u", insn->imm, place, src);
	else
		snprintf(text, size, "%s = r%u", place, src);
}

void insn_format(const struct bpf_insn *insn, char *text, size_t size)
{
	switch (BPF_CLASS(insn->code)) {
	case BPF_ALU:
	case BPF_ALU64:
		format_alu(insn, text, size);
		break;
	case BPF_JMP:
	case BPF_JMP32:
		format_jump(insn, text, size);
		break;
	default:
		format_memory(insn, text, size);
	}
}

void case_print(const struct test_case *c)
{
	char text[64];
	u32 at;

	for (at = 0; at < c->nr_insns && at < CASE_MAX_PRINTED; at++) {
		insn_format(&c->insns[at], text, sizeof(text));
		test_log("%5u: %s", at, text);
		at += c->insns[at].code == LD_IMM64;
	}
	if (at < c->nr_insns)
		test_log("and %u more instructions", c->nr_insns - at);
}
