// SPDX-License-Identifier: GPL-2.0
/*
 * Long programs: branches and literals at the limits of their reach, and shapes that
 * would make a careless pass quadratic.
 *
 * A "reach" case has a ladder of branches to one label, with padding in between,
 * so one translation tries many distances. Each run takes a different rung.
 */
#include "cases/suite.h"

#define SUM	BPF_REG_0
#define TERM	BPF_REG_1
#define FLAG	BPF_REG_2
#define LAPS	BPF_REG_3
#define MEMORY	BPF_REG_6
#define RUNGS	48
#define PHASES	3

/*
 * Instructions of padding. Each takes 2, 4 or 6 bytes, so these bring the ladder
 * up to 128 and 256 bytes, and to 2, 4, 32 and 64 KiB.
 */
static const u32 paddings[] = { 0, 440, 930, 1950, 8120, 10870, 16300, 32400 };

static const struct bpf_insn rungs[] = {
	{ BPF_JMP32 | BPF_JNE | BPF_K, FLAG },
	{ BPF_JMP32 | BPF_JSET | BPF_K, FLAG, .imm = 4 },
	{ BPF_JMP | BPF_JSGT | BPF_K, FLAG, .imm = 3 },
};

/* Nothing here can be folded, and skipping or repeating any of it changes SUM. */
static void emit_padding(struct test_case *c, u32 count)
{
	while (count--)
		EMIT(c, count & 1 ? BPF_ALU32_REG(BPF_XOR, TERM, SUM) :
				    BPF_ALU32_REG(BPF_ADD, SUM, TERM));
}

static void choose_rung(const struct test_case *c, u32 run, u64 *memory)
{
	u32 i;

	memory[0] = 0x0123456789abcdef;
	memory[1] = 0xfedcba9876543211;
	for (i = 0; i < RUNGS; i++)
		memory[2 + i] = i == run ? 4 : 0;
}

static void emit_start(struct test_case *c, u32 nr_runs)
{
	c->memory_size = 8 * (2 + RUNGS);
	c->nr_runs = nr_runs;
	c->prepare = choose_rung;
	emit_map_value(c, MEMORY, MAP_MEMORY, 0);
	EMIT(c, BPF_LDX_MEM(BPF_DW, SUM, MEMORY, 0), BPF_LDX_MEM(BPF_DW, TERM, MEMORY, 8),
	     BPF_MOV64_IMM(LAPS, 2));
}

static void emit_ladder(struct test_case *c, struct bpf_insn rung, u32 *jumps)
{
	u32 i;

	for (i = 0; i < RUNGS; i++) {
		EMIT(c, BPF_LDX_MEM(BPF_DW, FLAG, MEMORY, 16 + 8 * i));
		jumps[i] = emit_jump(c, rung);
		EMIT(c, BPF_ALU32_REG(BPF_ADD, SUM, TERM));
	}
}

static u32 count_reaches(void)
{
	return 2 * ARRAY_SIZE(rungs) * PHASES * ARRAY_SIZE(paddings);
}

static bool build_reach(struct test_case *c, u32 number)
{
	u32 kind = number / 2 % ARRAY_SIZE(rungs), step = number / 2 / ARRAY_SIZE(rungs);
	u32 padding = paddings[step / PHASES] + step % PHASES, jumps[RUNGS], label, out, i;
	bool backward = number & 1;

	name_case(c, "%s over %u", backward ? "back" : "on", padding);
	emit_start(c, RUNGS + 1);
	if (backward) {
		label = c->nr_insns;
		emit_padding(c, padding);
		EMIT(c, BPF_ALU64_IMM(BPF_SUB, LAPS, 1));
		out = emit_jump(c, BPF_JMP_IMM(BPF_JEQ, LAPS, 0, 0));
		emit_ladder(c, rungs[kind], jumps);
		land(c, out);
	} else {
		emit_ladder(c, rungs[kind], jumps);
		emit_padding(c, padding);
		label = c->nr_insns;
	}
	for (i = 0; i < RUNGS; i++)
		aim(c, jumps[i], label);
	emit_padding(c, 8);
	emit_exit(c, SUM);
	return true;
}

const struct suite reach_suite = { "reach", count_reaches, build_reach };

/* Where constants come from a pool, it must be kept within reach of them all. */
static void emit_literals(struct test_case *c, u32 nr_insns)
{
	while (c->nr_insns < nr_insns) {
		emit_constant(c, TERM, random_next(&c->random));
		EMIT(c, BPF_ALU64_REG(BPF_XOR, SUM, TERM), BPF_ALU64_IMM(BPF_MUL, SUM, 0x1234567));
		if (one_in(c, 64))
			EMIT(c, BPF_ALU64_REG(BPF_MOD, TERM, SUM),
			     BPF_ALU64_REG(BPF_ADD, SUM, TERM));
	}
}

/* Many small blocks, as a real program of this size has. */
static void emit_blocks(struct test_case *c, u32 nr_insns)
{
	while (c->nr_insns < nr_insns) {
		s16 off = 16 + 8 * below(c, RUNGS);

		EMIT(c, BPF_LDX_MEM(BPF_DW, FLAG, MEMORY, off),
		     BPF_JMP_REG(BPF_JGT, FLAG, SUM, 2),
		     BPF_STX_MEM(BPF_DW, MEMORY, TERM, off),
		     BPF_ALU64_IMM(BPF_MUL, TERM, 5));
		emit_padding(c, 12);
	}
}

/* Between 1 and 2 MiB of code, in a loop that can be skipped. */
static void emit_megabyte(struct test_case *c, u32 nr_insns)
{
	u32 skip, top;

	EMIT(c, BPF_LDX_MEM(BPF_DW, FLAG, MEMORY, 16), BPF_JMP_IMM(BPF_JEQ, FLAG, 0, 1));
	skip = emit_jump(c, LONG_GOTO);
	top = c->nr_insns;
	while (c->nr_insns < nr_insns)
		EMIT(c, BPF_ATOMIC_OP(BPF_W, BPF_XOR | BPF_FETCH, MEMORY, SUM, 8));
	EMIT(c, BPF_ALU64_IMM(BPF_SUB, LAPS, 1), BPF_JMP_IMM(BPF_JEQ, LAPS, 0, 1));
	aim(c, emit_jump(c, LONG_GOTO), top);
	land(c, skip);
}

/* A long list of rules in a loop, each with a constant and a product that never change. */
static void emit_invariants(struct test_case *c, u32 nr_insns)
{
	u32 top = c->nr_insns;

	while (c->nr_insns < nr_insns)
		EMIT(c, BPF_MOV64_REG(FLAG, TERM),
		     BPF_ALU64_IMM(BPF_MUL, FLAG, random_next(&c->random)),
		     BPF_ALU64_REG(BPF_ADD, SUM, FLAG),
		     BPF_JMP32_IMM(BPF_JGT, SUM, random_next(&c->random), 1),
		     BPF_STX_MEM(BPF_DW, MEMORY, SUM, 16 + 8 * below(c, RUNGS)));
	EMIT(c, BPF_ALU64_IMM(BPF_SUB, LAPS, 1));
	aim(c, emit_jump(c, BPF_JMP_IMM(BPF_JNE, LAPS, 0, 0)), top);
}

/*
 * Steps that lead from the middle outwards, to either side in turn. Each could also
 * fall into its neighbour, so there are thousands of loops with several entries.
 */
static void emit_spiral(struct test_case *c, u32 nr_insns)
{
	const s32 step_size = 3, half = nr_insns / step_size / 2;
	u32 first, end;
	s32 at;

	EMIT(c, BPF_MOV64_IMM(FLAG, 0));
	first = emit_jump(c, GOTO) + 1;
	end = first + step_size * (2 * half + 1);
	aim(c, first - 1, first + step_size * half);
	for (at = -half; at <= half; at++) {
		s32 turn = at > 0 ? 2 * at - 1 : -2 * at, next = at > 0 ? -at : 1 - at;

		aim(c, emit_jump(c, BPF_JMP_IMM(BPF_JNE, FLAG, turn, 0)), end);
		EMIT(c, BPF_MOV64_IMM(FLAG, turn + 1));
		aim(c, emit_jump(c, BPF_JMP_REG(BPF_JNE, SUM, TERM, 0)),
		    first + step_size * (half + next));
	}
	EMIT(c, BPF_MOV64_REG(SUM, FLAG));
}

static const struct {
	const char *name;
	void (*emit)(struct test_case *c, u32 nr_insns);
	u32 nr_insns;
	u32 needs;
} large[] = {
	{ "literals", emit_literals, 1500 },
	{ "literals", emit_literals, 20000 },
	{ "blocks", emit_blocks, 30000 },
	{ "blocks", emit_blocks, 100000, MODEL },
	{ "a megabyte", emit_megabyte, 64000, MODEL },
	{ "invariants", emit_invariants, 30000, MODEL },
	{ "a spiral", emit_spiral, 32700, MODEL },
};

static u32 count_large(void)
{
	return ARRAY_SIZE(large);
}

static bool build_large(struct test_case *c, u32 number)
{
	name_case(c, "%s, %u instructions", large[number].name, large[number].nr_insns);
	emit_start(c, 2);
	large[number].emit(c, large[number].nr_insns);
	emit_exit(c, SUM);
	return !(large[number].needs & ~c->abilities);
}

const struct suite large_suite = { "large", count_large, build_large };
