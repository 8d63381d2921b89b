// SPDX-License-Identifier: GPL-2.0
/* Sweep every operation over edge operands, immediates, constants and registers. */
#include "cases/opcodes.h"
#include "cases/suite.h"

struct bpf_insn binary_op(u32 number)
{
	static const struct { u8 op, is_signed; } ops[NR_BINARY_OPS / 2] = {
		{ BPF_ADD }, { BPF_SUB }, { BPF_MUL }, { BPF_OR }, { BPF_AND }, { BPF_XOR },
		{ BPF_LSH }, { BPF_RSH }, { BPF_ARSH }, { BPF_MOV }, { BPF_DIV }, { BPF_MOD },
		{ BPF_DIV, true }, { BPF_MOD, true },
	};

	return BPF_RAW_INSN(ALU_CLASS(number & 1) | ops[number / 2].op | BPF_X, 0, 0,
			    ops[number / 2].is_signed, 0);
}

struct bpf_insn comparison(u32 number)
{
	static const u8 ops[NR_COMPARISONS / 2] = {
		BPF_JEQ, BPF_JNE, BPF_JSET, BPF_JGT, BPF_JGE, BPF_JLT, BPF_JLE,
		BPF_JSGT, BPF_JSGE, BPF_JSLT, BPF_JSLE,
	};

	return BPF_RAW_INSN((number & 1 ? BPF_JMP : BPF_JMP32) | ops[number / 2] | BPF_X,
			    0, 0, 0, 0);
}

#define SWAPS(kind)	{ kind, .imm = 16 }, { kind, .imm = 32 }, { kind, .imm = 64 }
#define MOVSX(class, n)	{ (class) | BPF_MOV | BPF_X, .off = n }

struct bpf_insn unary_op(u32 number)
{
	static const struct bpf_insn ops[NR_UNARY_OPS] = {
		{ BPF_ALU | BPF_NEG }, { BPF_ALU64 | BPF_NEG },
		SWAPS(BPF_ALU | BPF_END | BPF_TO_LE), SWAPS(BPF_ALU | BPF_END | BPF_TO_BE),
		SWAPS(BPF_ALU64 | BPF_END),
		MOVSX(BPF_ALU, 8), MOVSX(BPF_ALU, 16),
		MOVSX(BPF_ALU64, 8), MOVSX(BPF_ALU64, 16), MOVSX(BPF_ALU64, 32),
	};

	return ops[number];
}

struct bpf_insn atomic_op(u32 number)
{
	static const u8 ops[NR_ATOMIC_OPS / 2] = {
		BPF_ADD, BPF_OR, BPF_AND, BPF_XOR, BPF_ADD | BPF_FETCH, BPF_OR | BPF_FETCH,
		BPF_AND | BPF_FETCH, BPF_XOR | BPF_FETCH, BPF_XCHG, BPF_CMPXCHG,
	};

	return BPF_ATOMIC_OP(number & 1 ? BPF_DW : BPF_W, ops[number / 2], 0, 0, 0);
}

static bool is_jump(struct bpf_insn op)
{
	return BPF_CLASS(op.code) == BPF_JMP || BPF_CLASS(op.code) == BPF_JMP32;
}

static bool is_atomic(struct bpf_insn op)
{
	return BPF_CLASS(op.code) == BPF_STX;
}

struct bpf_insn with_registers(struct bpf_insn op, u8 dst, u8 src)
{
	bool in_place = (BPF_CLASS(op.code) == BPF_ALU || BPF_CLASS(op.code) == BPF_ALU64) &&
			(BPF_OP(op.code) == BPF_NEG || BPF_OP(op.code) == BPF_END);

	op.dst_reg = dst;
	op.src_reg = in_place ? 0 : src;
	return op;
}

/* An immediate that the verifier would reject is bent into one that it accepts. */
struct bpf_insn with_immediate(struct bpf_insn op, u8 dst, s32 imm)
{
	switch (is_jump(op) ? BPF_ADD : BPF_OP(op.code)) {
	case BPF_LSH:
	case BPF_RSH:
	case BPF_ARSH:
		imm &= BPF_CLASS(op.code) == BPF_ALU64 ? 63 : 31;
		break;
	case BPF_DIV:
	case BPF_MOD:
		imm = imm ?: 1;
		break;
	}
	return BPF_RAW_INSN(op.code & ~BPF_X, dst, 0, op.off, imm);
}

#define NR_TWO_OPERAND_OPS	(NR_BINARY_OPS + NR_COMPARISONS)
#define NR_REGISTER_OPS		(NR_TWO_OPERAND_OPS + NR_UNARY_OPS)
#define NR_OPS			(NR_REGISTER_OPS + NR_ATOMIC_OPS)

/* Also names the case after it. */
static struct bpf_insn any_op(struct test_case *c, u32 number)
{
	struct bpf_insn op;

	if (number < NR_BINARY_OPS)
		op = binary_op(number);
	else if (number < NR_TWO_OPERAND_OPS)
		op = comparison(number - NR_BINARY_OPS);
	else if (number < NR_REGISTER_OPS)
		op = unary_op(number - NR_TWO_OPERAND_OPS);
	else
		op = atomic_op(number - NR_REGISTER_OPS);
	name_case(c, "%s", disassemble(&op, 0, NULL).text);
	return op;
}

static const u64 operands[] = {
	0, 1, 2, 7, 31, 32, 33, 63, 64, 0x80, 0x8000, 0x7fffffff, 0x80000000, 0xffffffff,
	0x100000000, 0x100000001, 0x8000000500000003, 0x7fffffffffffffff, 0x8000000000000000,
	0xffffffff00000000, 0xffffffff80000000, -7, -1, 0xa1a2a3a4b1b2b3b4,
};

/* Round the limits of every target's immediate fields, and awkward divisors. */
static const s32 immediates[] = {
	0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 127, 128, 255,
	256, 257, 641, 1000, 1020, 4095, 4096, 4097, 32767, 32768, 65535, 65536, 0x7ffff, 0x80000,
	0xff00, 0xff0000, 0xfff000, 0xffffff, 0x1000000, 0x00ff00ff, 0x55555555, 0x12345678,
	0x3fc00000, S32_MAX, S32_MIN, S32_MIN + 1, 0xf000000f, 0xff00ff00, 0xffff0000, 0xffff00ff,
	-1, -2, -3, -7, -8, -9, -31, -32, -128, -129, -255, -256, -257, -4095, -4096, -4097,
	-32768, -32769, -65537, -0x80000, -0x80001,
};

#define NR_OPERANDS	((u32)ARRAY_SIZE(operands))

/*
 * Memory is a cursor and then an array of records, each two operands and space for
 * results. A call takes the next record: a loop would keep the verifier busy.
 */
#define RECORD		BPF_REG_9
#define CURSOR		BPF_REG_8
#define RESULT(n)	(16 + 8 * (n))

static void fill_records(const struct test_case *c, u32 run, u64 *memory)
{
	u32 i;

	*memory++ = 8;
	for (i = 0; i < c->nr_calls; i++, memory += c->arg / 8) {
		memory[0] = operands[i % NR_OPERANDS];
		memory[1] = operands[i / NR_OPERANDS];
	}
}

static void emit_return(struct test_case *c)
{
	EMIT(c, BPF_MOV64_IMM(BPF_REG_0, 0), BPF_EXIT_INSN());
}

static void emit_next_record(struct test_case *c, u32 nr_records, u32 nr_results)
{
	c->arg = RESULT(nr_results);
	c->nr_calls = nr_records;
	c->memory_size = 8 + nr_records * c->arg;
	c->prepare = fill_records;
	emit_map_value(c, RECORD, MAP_MEMORY, 0);
	EMIT(c, BPF_LDX_MEM(BPF_DW, CURSOR, RECORD, 0),
	     BPF_JMP_IMM(BPF_JLE, CURSOR, c->memory_size - c->arg, 2));
	emit_return(c);
	EMIT(c, BPF_MOV64_REG(BPF_REG_0, CURSOR), BPF_ALU64_IMM(BPF_ADD, BPF_REG_0, c->arg),
	     BPF_STX_MEM(BPF_DW, RECORD, BPF_REG_0, 0), BPF_ALU64_IMM(BPF_AND, CURSOR, -8),
	     BPF_ALU64_REG(BPF_ADD, RECORD, CURSOR));
}

/*
 * Do @op and leave its outcome at @base + @off. A comparison decides a store,
 * which stays a branch, or else a move, which can become a select.
 */
static void emit_and_record(struct test_case *c, struct bpf_insn op, u8 base, s16 off, bool select)
{
	if (is_jump(op))
		op.off = 1;
	if (is_jump(op) && !select) {
		EMIT(c, op, BPF_ST_MEM(BPF_B, base, off, 0x5a));
		return;
	}
	EMIT(c, op);
	if (is_jump(op))
		EMIT(c, BPF_MOV64_IMM(op.dst_reg, 0x5a));
	EMIT(c, BPF_STX_MEM(BPF_DW, base, op.dst_reg, off));
}

/* The cell starts as the first operand, and the second is applied to it. */
static void emit_atomic_row(struct test_case *c, struct bpf_insn op, bool expect_match)
{
	s16 off = RESULT(3 * expect_match);

	op = with_registers(op, RECORD, BPF_REG_2);
	op.off = off;
	EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_1, RECORD, 0),
	     BPF_LDX_MEM(BPF_DW, BPF_REG_2, RECORD, 8),
	     BPF_STX_MEM(BPF_SIZE(op.code), RECORD, BPF_REG_1, off),
	     BPF_MOV64_REG(BPF_REG_0, expect_match ? BPF_REG_1 : BPF_REG_2),
	     BPF_ALU64_IMM(BPF_XOR, BPF_REG_2, expect_match ? 0 : 0x100),
	     op,
	     BPF_STX_MEM(BPF_DW, RECORD, BPF_REG_2, off + 8),
	     BPF_STX_MEM(BPF_DW, RECORD, BPF_REG_0, off + 16));
}

/* Operands of both widths: the optimiser knows that a narrow one has no upper half. */
static void emit_operand_row(struct test_case *c, struct bpf_insn op, u32 row)
{
	s16 low_half = CASE_BIG_ENDIAN ? 4 : 0;
	bool narrow_dst = row & 2, narrow_src = row >= 3;

	EMIT(c, BPF_LDX_MEM(narrow_dst ? BPF_W : BPF_DW, BPF_REG_1, RECORD, narrow_dst * low_half),
	     BPF_LDX_MEM(narrow_src ? BPF_W : BPF_DW, BPF_REG_2, RECORD,
			 8 + narrow_src * low_half));
	emit_and_record(c, with_registers(op, BPF_REG_1, BPF_REG_2), RECORD, RESULT(row), row & 1);
}

/* The first operand takes one half from the second, which the optimiser can see. */
static void emit_shared_row(struct test_case *c, struct bpf_insn op, u32 row)
{
	u64 shared = row & 1 ? GENMASK_ULL(63, 32) : GENMASK_ULL(31, 0);

	EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_1, RECORD, 0),
	     BPF_LDX_MEM(BPF_DW, BPF_REG_2, RECORD, 8),
	     BPF_LD_IMM64(BPF_REG_3, ~shared), BPF_ALU64_REG(BPF_AND, BPF_REG_1, BPF_REG_3),
	     BPF_LD_IMM64(BPF_REG_3, shared), BPF_ALU64_REG(BPF_AND, BPF_REG_3, BPF_REG_2),
	     BPF_ALU64_REG(BPF_OR, BPF_REG_1, BPF_REG_3));
	emit_and_record(c, with_registers(op, BPF_REG_1, BPF_REG_2), RECORD, RESULT(row), false);
}

static u32 count_ops(void)
{
	return NR_OPS;
}

static bool build_operands(struct test_case *c, u32 number)
{
	struct bpf_insn op = any_op(c, number);
	u32 row;

	emit_next_record(c, NR_OPERANDS * NR_OPERANDS, 7);
	for (row = 0; row < (is_atomic(op) ? 2 : 7); row++) {
		u32 span = span_open(c);

		if (is_atomic(op))
			emit_atomic_row(c, op, row);
		else if (row < 5)
			emit_operand_row(c, op, row);
		else
			emit_shared_row(c, op, row);
		span_close(c, span);
	}
	emit_return(c);
	return true;
}

const struct suite operands_suite = { "operands", count_ops, build_operands };

static u32 count_immediates(void)
{
	return 2 * NR_TWO_OPERAND_OPS;
}

static bool build_immediates(struct test_case *c, u32 number)
{
	struct bpf_insn op = any_op(c, number % NR_TWO_OPERAND_OPS);
	bool second_round = number >= NR_TWO_OPERAND_OPS;
	bool shifts = with_immediate(op, 0, 64).imm != 64;
	u32 i;

	emit_next_record(c, NR_OPERANDS, ARRAY_SIZE(immediates));
	for (i = 0; i < ARRAY_SIZE(immediates); i++) {
		u32 span = span_open(c);

		EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_1, RECORD, 0));
		if (second_round && i & 1)
			EMIT(c, BPF_MOV32_REG(BPF_REG_1, BPF_REG_1));
		emit_and_record(c, with_immediate(op, BPF_REG_1, shifts ? i : immediates[i]),
				RECORD, RESULT(i), second_round);
		span_close(c, span);
	}
	emit_return(c);
	return true;
}

const struct suite immediates_suite = { "immediates", count_immediates, build_immediates };

/* An operation on a byte, and the largest result: the optimiser must not think it less. */
static const struct { u8 op; s32 imm, max; } bounds[] = {
	{ BPF_ADD, 3, 258 }, { BPF_MUL, 3, 765 }, { BPF_OR, 0x100, 0x1ff }, { BPF_AND, 0x5a, 0x5a },
	{ BPF_XOR, 0xff, 0xff }, { BPF_LSH, 3, 2040 }, { BPF_RSH, 3, 31 }, { BPF_ARSH, 3, 31 },
	{ BPF_DIV, 3, 85 }, { BPF_DIV, 7, 36 }, { BPF_MOD, 3, 2 }, { BPF_MOD, 34, 33 },
};

static u32 count_bounds(void)
{
	return 2 * ARRAY_SIZE(bounds);
}

/* Compare the result in every way with the largest, and with its neighbours. */
static bool build_bounds(struct test_case *c, u32 number)
{
	struct bpf_insn op = BPF_RAW_INSN(ALU_CLASS(number & 1) | bounds[number / 2].op, BPF_REG_1,
					  0, 0, bounds[number / 2].imm);
	u32 row;

	name_case(c, "%s", disassemble(&op, 0, NULL).text);
	emit_next_record(c, NR_OPERANDS, 3 * NR_COMPARISONS);
	for (row = 0; row < 3 * NR_COMPARISONS; row++) {
		s32 limit = bounds[number / 2].max + row % 3 - 1;
		u32 span = span_open(c);

		EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_1, RECORD, 0),
		     BPF_ALU64_IMM(BPF_AND, BPF_REG_1, 0xff), op);
		emit_and_record(c, with_immediate(comparison(row / 3), BPF_REG_1, limit), RECORD,
				RESULT(row), false);
		span_close(c, span);
	}
	emit_return(c);
	return true;
}

const struct suite bounds_suite = { "bounds", count_bounds, build_bounds };

/* What a load's one user does with it. Some targets do both in one instruction. */
enum load_use {
	USE_AS_SOURCE,
	USE_AS_DESTINATION,
	USE_AFTER_STORE,	/* which changes the memory, so the load cannot wait */
	USE_WITH_IMMEDIATE,	/* and so on, for each of load_immediates[] */
};

static const s32 load_immediates[] = {
	1, 7, 0x80, 0xff, 0x100, 0x8000, 0xffff, 0x10000, 0x1000000, S32_MAX, -1, -7, -32768,
};

#define NR_LOAD_USES	(USE_WITH_IMMEDIATE + (u32)ARRAY_SIZE(load_immediates))

static void emit_load_use(struct test_case *c, struct bpf_insn op, u32 size, u32 use, u32 row)
{
	bool in_place = !is_jump(op) && use >= USE_WITH_IMMEDIATE && row & 1;
	s16 cell = in_place || use == USE_AFTER_STORE ? RESULT(row) : 0;
	u8 code = size_code(size);

	cell += CASE_BIG_ENDIAN ? 8 - size : 0;
	EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_2, RECORD, RESULT(row + 1)));
	if (one_in(c, 2))
		EMIT(c, BPF_MOV32_REG(BPF_REG_2, BPF_REG_2));
	EMIT(c, BPF_LDX_MEM(code, BPF_REG_1, RECORD, cell));
	if (use == USE_AFTER_STORE)
		EMIT(c, BPF_STX_MEM(code, RECORD, BPF_REG_2, cell));

	if (use >= USE_WITH_IMMEDIATE)
		op = with_immediate(op, BPF_REG_1, load_immediates[use - USE_WITH_IMMEDIATE]);
	else if (use == USE_AS_SOURCE)
		op = with_registers(op, BPF_REG_2, BPF_REG_1);
	else
		op = with_registers(op, BPF_REG_1, BPF_REG_2);

	if (in_place) {
		EMIT(c, op, BPF_STX_MEM(code, RECORD, BPF_REG_1, cell));
	} else if (is_jump(op) && row & 1) {
		op.off = 1;
		EMIT(c, op, BPF_MOV64_IMM(BPF_REG_2, 0x5a),
		     BPF_STX_MEM(BPF_DW, RECORD, BPF_REG_2, RESULT(row)));
	} else {
		emit_and_record(c, op, RECORD, RESULT(row), false);
	}
}

static u32 count_loaded(void)
{
	return NR_REGISTER_OPS;
}

static bool build_loaded(struct test_case *c, u32 number)
{
	u32 uses = number < NR_TWO_OPERAND_OPS ? NR_LOAD_USES : USE_WITH_IMMEDIATE, row;
	struct bpf_insn op = any_op(c, number);

	/* Each use comes twice for each of the four sizes. */
	emit_next_record(c, 2 * NR_OPERANDS, 8 * uses + 1);
	for (row = 0; row < 8 * uses; row++) {
		u32 span = span_open(c);

		emit_load_use(c, op, 1 << row / 2 % 4, row / 8, row);
		span_close(c, span);
	}
	emit_return(c);
	return true;
}

const struct suite loaded_suite = { "loaded", count_loaded, build_loaded };

/* A 64-bit constant on either side of an unknown operand. */
static void emit_half_known(struct test_case *c, struct bpf_insn op)
{
	u32 rows = 4 * NR_OPERANDS, i;

	emit_next_record(c, NR_OPERANDS, rows);
	for (i = 0; i < rows; i++) {
		u64 value = i < rows / 2 ? operands[i / 2] : random_operand(&c->random);
		u32 span = span_open(c);

		emit_constant(c, BPF_REG_1 + (i & 1), value);
		EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_2 - (i & 1), RECORD, 0));
		emit_and_record(c, op, RECORD, RESULT(i), one_in(c, 2));
		span_close(c, span);
	}
	emit_return(c);
}

/* Constants on both sides, for the optimiser to fold. */
static void emit_all_known(struct test_case *c, struct bpf_insn op)
{
	u32 i;

	c->memory_size = 8 * NR_OPERANDS * NR_OPERANDS;
	emit_map_value(c, RECORD, MAP_MEMORY, 0);
	for (i = 0; i < NR_OPERANDS * NR_OPERANDS; i++) {
		u32 span = span_open(c);

		emit_constant(c, BPF_REG_1, operands[i / NR_OPERANDS]);
		emit_constant(c, BPF_REG_2, operands[i % NR_OPERANDS]);
		emit_and_record(c, op, RECORD, 8 * i, i & 1);
		span_close(c, span);
	}
	emit_return(c);
}

static u32 count_constants(void)
{
	return 2 * NR_REGISTER_OPS;
}

static bool build_constants(struct test_case *c, u32 number)
{
	struct bpf_insn op = any_op(c, number % NR_REGISTER_OPS);

	op = with_registers(op, BPF_REG_1, BPF_REG_2);
	if (number < NR_REGISTER_OPS)
		emit_half_known(c, op);
	else
		emit_all_known(c, op);
	return true;
}

const struct suite constants_suite = { "constants", count_constants, build_constants };

/* All other registers stay live, so the operands move round the machine's registers too. */
static void emit_register_row(struct test_case *c, struct bpf_insn op, u8 dst, u8 src, s16 off)
{
	u8 base = BPF_REG_1;

	while (base == dst || base == src)
		base++;
	EMIT(c, BPF_STX_MEM(BPF_DW, BPF_REG_10, base, -8));
	emit_map_value(c, base, MAP_MEMORY, 0);
	EMIT(c, BPF_STX_MEM(BPF_DW, base, dst, off), BPF_STX_MEM(BPF_DW, base, src, off + 8),
	     BPF_LDX_MEM(BPF_DW, dst, base, 8 * below(c, 32)),
	     BPF_LDX_MEM(BPF_DW, src, base, 8 * below(c, 32)));
	if (is_atomic(op)) {
		op.off = off + 16;
		EMIT(c, with_registers(op, base, src));
	} else {
		emit_and_record(c, with_registers(op, dst, src), base, off + 16, one_in(c, 2));
	}
	EMIT(c, BPF_LDX_MEM(BPF_DW, base, BPF_REG_10, -8));
}

static bool build_registers(struct test_case *c, u32 number)
{
	u8 nr_regs = c->abilities & MODEL ? REJIT_NR_BPF_REGS : BPF_REG_10, dst, src;
	struct bpf_insn op = any_op(c, number);

	c->nr_runs = 3;
	for (dst = 0; dst < nr_regs; dst++)
		if (dst != BPF_REG_10)
			EMIT(c, BPF_MOV64_IMM(dst, dst));
	for (dst = 0; dst < nr_regs; dst++) {
		for (src = 0; src < nr_regs; src++) {
			u32 span = span_open(c);

			if (dst != BPF_REG_10 && src != BPF_REG_10)
				emit_register_row(c, op, dst, src, c->memory_size);
			c->memory_size += 24;
			span_close(c, span);
		}
	}
	emit_exit(c, BPF_REG_0);
	return true;
}

const struct suite registers_suite = { "registers", count_ops, build_registers };
