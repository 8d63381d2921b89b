// SPDX-License-Identifier: GPL-2.0
/* Sweep every memory access over the edges of the targets' addressing modes. */
#include "cases/opcodes.h"
#include "cases/suite.h"

#define BASE		BPF_REG_6
#define RESULTS		BPF_REG_7
#define RESULTS_SIZE	4096
#define MIDDLE		(RESULTS_SIZE + 32768)

/* Each is tried with both signs, and one byte and one access to either side. */
static const s32 edges[] = {
	0, 32, 64, 128, 256, 504, 512, 1020, 1024, 4092, 4096, 8192, 16384, 32760, 32768,
};

enum base_kind {
	BASE_CONSTANT,
	BASE_UNKNOWN,
	BASE_INDEXED,	/* computed afresh for each access, to invite a register offset */
	BASE_NARROW,	/* likewise, with an index that is the low half of a register */
	BASE_DISTANT,	/* the offset is too large for the instruction, and added first */
	BASE_STACK,
	NR_BASE_KINDS
};

#define NR_PLAIN_ACCESSES	16
#define NR_ACCESSES		(NR_PLAIN_ACCESSES + NR_ATOMIC_OPS)

static struct bpf_insn access_op(u32 number)
{
	static const u8 kinds[] = {
		BPF_LDX | BPF_MEM, BPF_LDX | BPF_MEMSX, BPF_STX | BPF_MEM, BPF_ST | BPF_MEM,
	};

	if (number >= NR_PLAIN_ACCESSES)
		return atomic_op(number - NR_PLAIN_ACCESSES);
	return BPF_RAW_INSN(kinds[number / 4] | size_code(1 << number % 4), 0, 0, 0, 0);
}

static void emit_base(struct test_case *c, enum base_kind kind)
{
	s32 off;

	emit_map_value(c, RESULTS, MAP_MEMORY, 0);
	emit_map_value(c, BASE, MAP_MEMORY, MIDDLE);
	EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_8, RESULTS, 0), BPF_MOV64_REG(BPF_REG_0, BPF_REG_8));
	if (kind == BASE_STACK) {
		for (off = -MAX_BPF_STACK; off < 0; off += 8)
			EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_1, BASE, off),
			     BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_1, off));
	} else if (kind != BASE_CONSTANT) {
		EMIT(c, BPF_ALU64_IMM(BPF_AND, BPF_REG_8, 8),
		     BPF_ALU64_REG(BPF_ADD, BASE, BPF_REG_8));
	}
}

/* Reads at a variable offset, which keep the frame in memory. */
static void emit_stack_sum(struct test_case *c)
{
	s32 off;

	EMIT(c, BPF_ALU64_IMM(BPF_AND, BPF_REG_8, 8),
	     BPF_ALU64_REG(BPF_ADD, BPF_REG_8, BPF_REG_10));
	for (off = -MAX_BPF_STACK; off < -8; off += 8)
		EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_1, BPF_REG_8, off),
		     BPF_STX_MEM(BPF_DW, BASE, BPF_REG_1, off));
}

/* Returns the register that, with @off, addresses the access. */
static u8 emit_address(struct test_case *c, enum base_kind kind, s32 off, u32 size)
{
	switch (kind) {
	case BASE_INDEXED:
		EMIT(c, BPF_LDX_MEM(BPF_W, BPF_REG_2, RESULTS, 4 * below(c, 64)),
		     BPF_ALU32_IMM(BPF_AND, BPF_REG_2, 3),
		     BPF_ALU64_IMM(BPF_LSH, BPF_REG_2, fls64(size) - 1),
		     BPF_ALU64_REG(BPF_ADD, BPF_REG_2, BASE));
		return BPF_REG_2;
	case BASE_NARROW:
		EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_2, RESULTS, 8 * below(c, 32)),
		     BPF_LD_IMM64(BPF_REG_3, GENMASK_ULL(63, 32) | 3),
		     BPF_ALU64_REG(BPF_AND, BPF_REG_2, BPF_REG_3),
		     BPF_MOV32_REG(BPF_REG_2, BPF_REG_2),
		     BPF_ALU64_IMM(BPF_LSH, BPF_REG_2, fls64(size) - 1),
		     BPF_ALU64_REG(BPF_ADD, BPF_REG_2, BASE));
		return BPF_REG_2;
	case BASE_DISTANT:
		EMIT(c, BPF_MOV64_REG(BPF_REG_2, BASE),
		     BPF_ALU64_IMM(BPF_ADD, BPF_REG_2, -off * 32),
		     BPF_MOV64_IMM(BPF_REG_3, off * 32),
		     BPF_ALU64_REG(BPF_ADD, BPF_REG_2, BPF_REG_3));
		return BPF_REG_2;
	case BASE_STACK:
		return BPF_REG_10;
	default:
		return BASE;
	}
}

static void emit_access(struct test_case *c, struct bpf_insn op, enum base_kind kind, s32 off)
{
	u32 size = size_bytes(op.code), span;
	s16 result = 512 + 8 * c->nr_spans;
	u8 base;

	if (off != (s16)off || (kind == BASE_STACK && (off >= 0 || off < -MAX_BPF_STACK)))
		return;
	if ((kind == BASE_STACK || BPF_MODE(op.code) == BPF_ATOMIC) && off & (size - 1))
		return;

	span = span_open(c);
	base = emit_address(c, kind, off, size);
	op.off = off;
	if (BPF_CLASS(op.code) == BPF_LDX) {
		EMIT(c, with_registers(op, BPF_REG_1, base));
	} else if (BPF_CLASS(op.code) == BPF_ST) {
		EMIT(c, BPF_ST_MEM(op.code, base, off, random_operand(&c->random)),
		     BPF_MOV64_IMM(BPF_REG_1, 0));
	} else {
		EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_1, RESULTS, result),
		     with_registers(op, base, BPF_REG_1));
	}
	EMIT(c, BPF_STX_MEM(BPF_DW, RESULTS, BPF_REG_1, result));
	span_close(c, span);
}

static u32 count_offsets(void)
{
	return NR_ACCESSES * NR_BASE_KINDS;
}

static bool build_offsets(struct test_case *c, u32 number)
{
	struct bpf_insn op = access_op(number % NR_ACCESSES);
	enum base_kind kind = number / NR_ACCESSES;
	s32 size = size_bytes(op.code), nudges[] = { -size, -1, 0, 1, size };
	u32 i, j;

	if (op.code == (BPF_LDX | BPF_MEMSX | BPF_DW))
		return false;
	name_case(c, "%s", disassemble(&op, 0, NULL).text);
	c->memory_size = MIDDLE + 32768 + 64;
	emit_base(c, kind);
	for (i = 0; i < 2 * ARRAY_SIZE(edges); i++)
		for (j = 0; j < ARRAY_SIZE(nudges); j++)
			emit_access(c, op, kind, (i & 1 ? -1 : 1) * edges[i / 2] + nudges[j]);
	if (kind == BASE_STACK)
		emit_stack_sum(c);
	emit_exit(c, BPF_REG_0);
	return true;
}

const struct suite offsets_suite = { "offsets", count_offsets, build_offsets };
