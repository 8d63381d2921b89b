// SPDX-License-Identifier: GPL-2.0
/*
 * Faults that other BPF JITs have shipped, with answers worked out from RFC 9669
 * rather than by an engine. The sweeps cover the whole kind of each.
 */
#include "cases/suite.h"

#define R0	BPF_REG_0
#define R1	BPF_REG_1
#define MEMORY	BPF_REG_6
#define SIGNED(class, op)	{ (class) | (op) | BPF_X, R0, R1, .off = 1 }
#define K(class, op, value)	{ (class) | (op) | BPF_K, R0, .imm = value }
#define X(class, op)		{ (class) | (op) | BPF_X, R0, R1 }

static const struct fault {
	const char *name;
	u64 r0, r1, answer;
	struct bpf_insn insns[2];
} faults[] = {
	{ "right shift by 0", 0x8000000500000003, 0, 0x8000000500000003,
	  { K(BPF_ALU64, BPF_RSH, 0) } },
	{ "signed shift by 0", 0x8000000500000003, 0, 0x8000000500000003,
	  { K(BPF_ALU64, BPF_ARSH, 0) } },
	{ "32-bit shift count is masked", 3, 33, 6, { X(BPF_ALU, BPF_LSH) } },
	{ "64-bit shift count is masked", 3, 65, 6, { X(BPF_ALU64, BPF_LSH) } },
	{ "second word past the offset field", 0, 0x1122334455667788, 0x1122334455667788,
	  { { BPF_STX | BPF_MEM | BPF_DW, MEMORY, R1, 4092 },
	    { BPF_LDX | BPF_MEM | BPF_DW, R0, MEMORY, 4092 } } },
	{ "sign extension keeps its source", 0, 0x1f0, 0xfffffffffffffe00,
	  { { BPF_ALU64 | BPF_MOV | BPF_X, R0, R1, 8 }, X(BPF_ALU64, BPF_XOR) } },
	{ "swap clears the upper half", 0xa1a2a3a4b1b2b3b4, 0, 0xb4b3b2b1,
	  { K(BPF_ALU64, BPF_END, 32) } },
	{ "all-ones logical immediate", -2, 0, 0xfffffffe, { K(BPF_ALU, BPF_AND, -1) } },
	{ "adding 0 still extends", -3, 0, 0xfffffffd, { K(BPF_ALU, BPF_ADD, 0) } },
	{ "subtracting the smallest immediate", 5, 0, 0x80000005,
	  { K(BPF_ALU64, BPF_SUB, S32_MIN) } },
	{ "MIN / -1", BIT_ULL(63), -1, BIT_ULL(63), { SIGNED(BPF_ALU64, BPF_DIV) } },
	{ "MIN % -1", BIT_ULL(63), -1, 0, { SIGNED(BPF_ALU64, BPF_MOD) } },
	{ "32-bit MIN / -1", BIT_ULL(31), -1, BIT_ULL(31), { SIGNED(BPF_ALU, BPF_DIV) } },
	{ "32-bit MIN % -1", BIT_ULL(31), -1, 0, { SIGNED(BPF_ALU, BPF_MOD) } },
	{ "division by zero", 0x700000009, 0, 0, { X(BPF_ALU64, BPF_DIV) } },
	{ "modulo by zero", 0x700000009, 0, 0x700000009, { X(BPF_ALU64, BPF_MOD) } },
	{ "32-bit modulo by zero", 0x700000009, 0, 9, { X(BPF_ALU, BPF_MOD) } },
	{ "narrow load after a wide store", 0, 0x01020304, CASE_BIG_ENDIAN ? 0x0102 : 0x0304,
	  { { BPF_STX | BPF_MEM | BPF_W, BPF_REG_10, R1, -4 },
	    { BPF_LDX | BPF_MEM | BPF_H, R0, BPF_REG_10, -4 } } },
};

static void load_operands(const struct test_case *c, u32 run, u64 *memory)
{
	memory[1] = faults[c->arg].r0;
	memory[2] = faults[c->arg].r1;
}

static u32 count_faults(void)
{
	return 2 * ARRAY_SIZE(faults);
}

/* Each once with its operands from memory, and once with constants to fold. */
static bool build_fault(struct test_case *c, u32 number)
{
	const struct fault *fault = &faults[number / 2];

	name_case(c, "%s", fault->name);
	c->memory_size = 4096 + 8;
	c->prepare = load_operands;
	c->arg = number / 2;
	c->has_answer = true;
	c->answer = fault->answer;

	emit_map_value(c, MEMORY, MAP_MEMORY, 0);
	if (number & 1) {
		emit_constant(c, R0, fault->r0);
		emit_constant(c, R1, fault->r1);
	} else {
		EMIT(c, BPF_LDX_MEM(BPF_DW, R0, MEMORY, 8), BPF_LDX_MEM(BPF_DW, R1, MEMORY, 16));
	}
	append_insns(c, fault->insns, fault->insns[1].code ? 2 : 1);
	emit_exit(c, R0);
	return true;
}

const struct suite faults_suite = { "faults", count_faults, build_fault };
