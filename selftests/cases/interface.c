// SPDX-License-Identifier: GPL-2.0
/* What translate/source.h allows, and the generator does not make or only by chance. */
#include "cases/opcodes.h"
#include "cases/suite.h"

#define MEMORY		BPF_REG_6
/* Each program is linked in this many ways. */
#define ROUNDS		8

static void emit_arguments(struct test_case *c)
{
	u8 reg;

	for (reg = BPF_REG_1; reg <= BPF_REG_5; reg++)
		EMIT(c, BPF_LDX_MEM(BPF_DW, reg, MEMORY, 8 * below(c, 16)));
}

static void every_helper(struct test_case *c)
{
	u32 helper, span;

	for (helper = HELPER_MIX0; helper <= LAST_MIXING_HELPER; helper++) {
		span = span_open(c);
		emit_arguments(c);
		EMIT(c, CALL_HELPER(helper), BPF_STX_MEM(BPF_DW, MEMORY, BPF_REG_0, 8 * helper));
		span_close(c, span);
	}
}

static void cpu_and_task(struct test_case *c)
{
	emit_arguments(c);
	EMIT(c, CALL_HELPER(HELPER_CURRENT_TASK), BPF_STX_MEM(BPF_DW, MEMORY, BPF_REG_0, 8),
	     BPF_STX_MEM(BPF_DW, MEMORY, BPF_REG_5, 16),
	     CALL_HELPER(HELPER_CPU_ID), BPF_STX_MEM(BPF_DW, MEMORY, BPF_REG_0, 24));
}

/* Only a 64-bit kernel makes this move. */
static void percpu_move(struct test_case *c)
{
	if (c->abilities & WIDE)
		EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_1, MEMORY, 8),
		     BPF_RAW_INSN(BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_0, BPF_REG_1,
				  REJIT_MOV_PERCPU, 0));
}

/* Counts its entries in the first word of memory, and tail-calls what R3 says. */
static void emit_counted_tail_call(struct test_case *c, struct bpf_insn choose_slot)
{
	EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_7, MEMORY, 0), BPF_ALU64_IMM(BPF_ADD, BPF_REG_7, 1),
	     BPF_STX_MEM(BPF_DW, MEMORY, BPF_REG_7, 0), choose_slot);
	emit_map(c, BPF_REG_2, MAP_PROGRAMS);
	EMIT(c, BPF_RAW_INSN(REJIT_TAIL_CALL, 0, 0, 0, 0), BPF_MOV64_REG(BPF_REG_0, BPF_REG_7));
}

static void clear_count(const struct test_case *c, u32 run, u64 *memory)
{
	memory[0] = 0;
	memory[1] = run & 4 ? BIT_ULL(32 - (run & 1)) + (run & 2) / 2 : run;
}

static void endless_tail_calls(struct test_case *c)
{
	c->prepare = clear_count;
	c->has_answer = true;
	c->answer = 1 + REJIT_MAX_TAIL_CALLS;
	emit_counted_tail_call(c, BPF_MOV64_IMM(BPF_REG_3, TAIL_SELF));
}

/* Whether the empty slot counts decides where the chain ends. */
static void empty_slot_each_time(struct test_case *c)
{
	c->prepare = clear_count;
	EMIT(c, BPF_MOV64_REG(BPF_REG_8, BPF_REG_1), BPF_MOV64_IMM(BPF_REG_3, TAIL_EMPTY));
	emit_map(c, BPF_REG_2, MAP_PROGRAMS);
	EMIT(c, BPF_RAW_INSN(REJIT_TAIL_CALL, 0, 0, 0, 0), BPF_MOV64_REG(BPF_REG_1, BPF_REG_8));
	emit_counted_tail_call(c, BPF_MOV64_IMM(BPF_REG_3, TAIL_SELF));
}

static void every_tail_slot(struct test_case *c)
{
	c->prepare = clear_count;
	c->nr_runs = 8;
	emit_counted_tail_call(c, BPF_LDX_MEM(BPF_DW, BPF_REG_3, MEMORY, 8));
}

/* Two levels down, and from two places. Nothing runs after it, so the count is the same. */
static void tail_calls_in_subprogram(struct test_case *c)
{
	u32 first, second;

	c->prepare = clear_count;
	c->nr_runs = 8;
	EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_2, MEMORY, 0), BPF_JMP_IMM(BPF_JSET, BPF_REG_2, 1, 2));
	first = emit_jump(c, CALL_SUBPROG);
	EMIT(c, BPF_EXIT_INSN());
	second = emit_jump(c, CALL_SUBPROG);
	EMIT(c, BPF_EXIT_INSN());
	land(c, first);
	first = emit_jump(c, CALL_SUBPROG);
	EMIT(c, BPF_EXIT_INSN());
	land(c, first);
	land(c, second);
	emit_map_value(c, MEMORY, MAP_MEMORY, 0);
	emit_counted_tail_call(c, BPF_LDX_MEM(BPF_DW, BPF_REG_3, MEMORY, 8));
}

/* A subprogram throws if its argument is odd. Its caller counts the times that it returns. */
static void throws(struct test_case *c)
{
	u32 calls[3], i;

	c->nr_runs = 8;
	for (i = 0; i < ARRAY_SIZE(calls); i++) {
		EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_1, MEMORY, 8 + 8 * i));
		calls[i] = emit_jump(c, CALL_SUBPROG);
		EMIT(c, BPF_ST_MEM(BPF_DW, MEMORY, 64, i));
	}
	EMIT(c, BPF_EXIT_INSN());
	for (i = 0; i < ARRAY_SIZE(calls); i++)
		land(c, calls[i]);
	EMIT(c, BPF_MOV64_REG(BPF_REG_0, BPF_REG_1), BPF_JMP_IMM(BPF_JSET, BPF_REG_1, 1, 1),
	     BPF_JMP_A(1), BPF_RAW_INSN(REJIT_THROW, 0, 0, 0, 0));
}

/* As the verifier leaves it: nothing follows a call that cannot return. */
static void always_throws(struct test_case *c)
{
	u32 returning, call;

	c->nr_runs = 8;
	EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_1, MEMORY, 8), BPF_JMP_IMM(BPF_JSET, BPF_REG_1, 1, 2));
	returning = emit_jump(c, CALL_SUBPROG);
	EMIT(c, BPF_EXIT_INSN());
	call = emit_jump(c, CALL_SUBPROG);
	land(c, call);
	EMIT(c, BPF_ALU64_IMM(BPF_ADD, BPF_REG_1, 3));
	call = emit_jump(c, CALL_SUBPROG);
	land(c, call);
	EMIT(c, BPF_RAW_INSN(REJIT_THROW, 0, 0, 0, 0));
	land(c, returning);
	EMIT(c, BPF_MOV64_IMM(BPF_REG_0, 7));
}

/* Immediates that the verifier rejects, and to which RFC 9669 still gives a meaning. */
static void forbidden_immediates(struct test_case *c)
{
	static const s32 values[] = { 0, 32, 64, 65, 255, 256, -1 };
	u32 i;

	c->memory_size = 8 * NR_BINARY_OPS;
	for (i = 0; i < NR_BINARY_OPS; i++) {
		struct bpf_insn op = with_immediate(binary_op(i), BPF_REG_0, 0);
		u32 span = span_open(c);

		op.imm = PICK(c, values);
		EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_0, MEMORY, 8 * i), op,
		     BPF_STX_MEM(BPF_DW, MEMORY, BPF_REG_0, 8 * i));
		span_close(c, span);
	}
}

/* The verifier turns dead code into jumps to themselves. */
static void dead_code(struct test_case *c)
{
	EMIT(c, BPF_LDX_MEM(BPF_B, BPF_REG_0, MEMORY, 0), BPF_JMP_IMM(BPF_JLT, BPF_REG_0, 256, 2),
	     BPF_JMP_A(-1), BPF_JMP_A(-1), BPF_JMP_A(0), BPF_JMP_A(1), BPF_JMP_A(-1));
}

/* Every slot of the largest frame is live at once, and across a call. */
static void full_frame(struct test_case *c)
{
	s16 off;

	c->memory_size = MAX_BPF_STACK;
	for (off = 0; off < MAX_BPF_STACK; off += 8)
		EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_1, MEMORY, off),
		     BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_1, off - MAX_BPF_STACK));
	EMIT(c, CALL_HELPER(HELPER_MIX1));
	for (off = 0; off < MAX_BPF_STACK; off += 8)
		EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_1, BPF_REG_10, -8 - off),
		     BPF_STX_MEM(BPF_DW, MEMORY, BPF_REG_1, off));
}

/* A loop that passes sixteen values round: its phis form one long cycle. */
static void rotating_loop(struct test_case *c)
{
	u32 top;
	s16 off;

	for (off = 0; off < 128; off += 8)
		EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_1, MEMORY, off),
		     BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_1, off - 128));
	EMIT(c, BPF_LDX_MEM(BPF_B, BPF_REG_2, MEMORY, 128));
	top = c->nr_insns;
	EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_0, BPF_REG_10, -128));
	for (off = -120; off < 0; off += 8)
		EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_1, BPF_REG_10, off),
		     BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_1, off - 8));
	EMIT(c, BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_0, -8),
	     BPF_ALU64_IMM(BPF_SUB, BPF_REG_2, 1));
	aim(c, emit_jump(c, BPF_JMP_IMM(BPF_JSGT, BPF_REG_2, 0, 0)), top);
}

/* Each of eight functions calls the next twice, and passes all five arguments on. */
static void deep_calls(struct test_case *c)
{
	u32 first, second, depth;
	u8 reg;

	emit_arguments(c);
	for (depth = 0; depth < 7; depth++) {
		EMIT(c, BPF_MOV64_REG(BPF_REG_7, BPF_REG_1), BPF_MOV64_REG(BPF_REG_8, BPF_REG_5));
		first = emit_jump(c, CALL_SUBPROG);
		for (reg = BPF_REG_1; reg <= BPF_REG_5; reg++)
			EMIT(c, BPF_MOV64_REG(reg, reg & 1 ? BPF_REG_7 : BPF_REG_8),
			     BPF_ALU64_REG(reg & 2 ? BPF_ADD : BPF_XOR, reg, BPF_REG_0));
		second = emit_jump(c, CALL_SUBPROG);
		EMIT(c, BPF_ALU64_REG(BPF_SUB, BPF_REG_0, BPF_REG_8), BPF_EXIT_INSN());
		land(c, first);
		land(c, second);
	}
	EMIT(c, CALL_HELPER(HELPER_MIX5));
}

/* An operand that is masked or inverted on its way, while few registers are in use. */
static void modified_operands(struct test_case *c)
{
	static const struct bpf_insn pairs[][2] = {
		{ { BPF_ALU | BPF_AND, BPF_REG_2, .imm = U8_MAX }, { BPF_ALU | BPF_ADD | BPF_X } },
		{ { BPF_ALU | BPF_AND, BPF_REG_2, .imm = U16_MAX }, { BPF_ALU | BPF_ADD | BPF_X } },
		{ { BPF_ALU | BPF_XOR, BPF_REG_2, .imm = -1 }, { BPF_ALU | BPF_AND | BPF_X } },
	};
	u32 i;

	for (i = 0; i < ARRAY_SIZE(pairs); i++)
		EMIT(c, BPF_LDX_MEM(BPF_W, BPF_REG_1, MEMORY, 8 * i),
		     BPF_LDX_MEM(BPF_W, BPF_REG_2, MEMORY, 8 * i + 4), pairs[i][0],
		     with_registers(pairs[i][1], BPF_REG_1, BPF_REG_2),
		     BPF_STX_MEM(BPF_W, MEMORY, BPF_REG_1, 8 * i));
}

#define PROGRAM(fn)	{ #fn, fn }

static const struct {
	const char *name;
	void (*emit)(struct test_case *c);
} programs[] = {
	PROGRAM(every_helper), PROGRAM(cpu_and_task), PROGRAM(percpu_move),
	PROGRAM(endless_tail_calls), PROGRAM(every_tail_slot), PROGRAM(forbidden_immediates),
	PROGRAM(dead_code), PROGRAM(full_frame), PROGRAM(rotating_loop), PROGRAM(deep_calls),
	PROGRAM(modified_operands), PROGRAM(tail_calls_in_subprogram), PROGRAM(throws),
	PROGRAM(always_throws), PROGRAM(empty_slot_each_time),
};

static u32 count_interface(void)
{
	return ROUNDS * ARRAY_SIZE(programs);
}

static bool build_interface(struct test_case *c, u32 number)
{
	name_case(c, "%s", programs[number / ROUNDS].name);
	c->nr_runs = 3;
	emit_map_value(c, MEMORY, MAP_MEMORY, 0);
	EMIT(c, BPF_MOV64_IMM(BPF_REG_0, 0));
	programs[number / ROUNDS].emit(c);
	emit_exit(c, BPF_REG_0);
	return c->abilities & MODEL;
}

const struct suite interface_suite = { "interface", count_interface, build_interface };
