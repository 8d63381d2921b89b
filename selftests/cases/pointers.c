// SPDX-License-Identifier: GPL-2.0
/*
 * Pointers that may or may not lead into the stack, which the escape analysis has to follow,
 * and loops with a test of their counter, which their bounds may or may not decide.
 */
#include "cases/suite.h"

#define MEMORY		BPF_REG_6
#define POINTER		BPF_REG_7
#define SUM		BPF_REG_8
#define COUNTER		BPF_REG_9
/* Numbers fill the top of the frame. Below them is a slot for the pointer. */
#define NUMBERS		96
#define SPILL		(-NUMBERS - 8)
/* How far from where it starts a pointer may be moved and then used, each way. */
#define PLAY		24

static void emit_mix(struct test_case *c, u8 reg)
{
	EMIT(c, BPF_ALU64_IMM(BPF_MUL, SUM, 33), BPF_ALU64_REG(BPF_ADD, SUM, reg));
}

static void emit_start(struct test_case *c)
{
	s32 offset = PLAY + 8 * below(c, (NUMBERS - 2 * PLAY) / 8);
	bool on_stack = !one_in(c, 3);

	EMIT(c, BPF_MOV64_REG(POINTER, on_stack ? BPF_REG_10 : MEMORY),
	     BPF_ALU64_IMM(BPF_ADD, POINTER, on_stack ? offset - NUMBERS : offset + NUMBERS));
}

/* Returns a jump that is taken for about half the inputs. */
static u32 emit_toss(struct test_case *c)
{
	EMIT(c, BPF_LDX_MEM(BPF_B, BPF_REG_0, MEMORY, 8 + below(c, 64)));
	return emit_jump(c, BPF_JMP_IMM(BPF_JSET, BPF_REG_0, BIT(below(c, 8)), 0));
}

/* Read or write within 8 bytes of the pointer, or have a helper do so. */
static void emit_use(struct test_case *c)
{
	u32 size = 1 << below(c, 4);
	s16 off = size * below(c, 16 / size) - 8;

	if (one_in(c, 5))
		EMIT(c, BPF_MOV64_REG(BPF_REG_1, POINTER), BPF_MOV64_IMM(BPF_REG_2, size),
		     BPF_MOV64_REG(BPF_REG_3, MEMORY), BPF_MOV64_IMM(BPF_REG_4, 0),
		     BPF_MOV64_IMM(BPF_REG_5, 0), CALL_HELPER(HELPER_CSUM_DIFF));
	else if (one_in(c, 2))
		EMIT(c, BPF_STX_MEM(size_code(size), POINTER, SUM, off));
	EMIT(c, BPF_LDX_MEM(size_code(size), BPF_REG_0, POINTER, off));
	emit_mix(c, BPF_REG_0);
}

/* By at most 16 bytes: at once, by an index that may seem negative, or in a loop. */
static void emit_move(struct test_case *c)
{
	s32 step = one_in(c, 3) ? -8 : 8;
	u32 top;

	switch (below(c, 3)) {
	case 0:
		EMIT(c, BPF_ALU64_IMM(BPF_ADD, POINTER, 2 * step));
		break;
	case 1:
		EMIT(c, BPF_LDX_MEM(BPF_B, BPF_REG_0, MEMORY, 8 + below(c, 64)),
		     BPF_ALU64_IMM(BPF_AND, BPF_REG_0, 1),
		     BPF_ALU64_IMM(BPF_MUL, BPF_REG_0, 2 * step),
		     BPF_ALU64_REG(one_in(c, 4) ? BPF_SUB : BPF_ADD, POINTER, BPF_REG_0));
		break;
	default:
		EMIT(c, BPF_MOV64_IMM(COUNTER, 2), BPF_STX_MEM(BPF_DW, BPF_REG_10, POINTER, SPILL));
		top = c->nr_insns;
		if (one_in(c, 2))
			EMIT(c, BPF_LDX_MEM(BPF_DW, POINTER, BPF_REG_10, SPILL));
		emit_use(c);
		EMIT(c, BPF_ALU64_IMM(BPF_ADD, POINTER, step), BPF_ALU64_IMM(BPF_SUB, COUNTER, 1),
		     BPF_STX_MEM(BPF_DW, BPF_REG_10, POINTER, SPILL));
		aim(c, emit_jump(c, BPF_JMP_IMM(BPF_JNE, COUNTER, 0, 0)), top);
	}
}

/* The pointer may come back from its slot by way of another, which need not lead there. */
static void emit_spill(struct test_case *c)
{
	u32 jump;

	EMIT(c, BPF_STX_MEM(BPF_DW, BPF_REG_10, POINTER, SPILL));
	if (one_in(c, 2)) {
		jump = emit_toss(c);
		emit_start(c);
		EMIT(c, BPF_STX_MEM(BPF_DW, BPF_REG_10, POINTER, SPILL));
		land(c, jump);
	}
	if (!one_in(c, 3)) {
		EMIT(c, BPF_LDX_MEM(BPF_DW, POINTER, BPF_REG_10, SPILL));
		return;
	}
	EMIT(c, BPF_MOV64_REG(BPF_REG_1, BPF_REG_10), BPF_ALU64_IMM(BPF_ADD, BPF_REG_1, SPILL));
	jump = emit_toss(c);
	EMIT(c, BPF_ALU64_IMM(BPF_ADD, MEMORY, NUMBERS + 2 * PLAY),
	     BPF_STX_MEM(BPF_DW, BPF_REG_10, MEMORY, SPILL - 8),
	     BPF_ALU64_IMM(BPF_SUB, MEMORY, NUMBERS + 2 * PLAY),
	     BPF_ALU64_IMM(BPF_ADD, BPF_REG_1, -8));
	land(c, jump);
	EMIT(c, BPF_LDX_MEM(BPF_DW, POINTER, BPF_REG_1, 0));
}

static bool build_pointers(struct test_case *c, u32 number)
{
	u32 count = 1 + below(c, 3), jump;
	s16 at;

	name_case(c, "%u pointers", count);
	c->nr_runs = 16;
	emit_map_value(c, MEMORY, MAP_MEMORY, 0);
	EMIT(c, BPF_MOV64_IMM(SUM, 1));
	for (at = 0; at < NUMBERS; at += 8)
		EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_0, MEMORY, at),
		     BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_0, at - NUMBERS));
	while (count--) {
		emit_start(c);
		jump = emit_toss(c);
		emit_start(c);
		land(c, jump);
		if (one_in(c, 2))
			emit_spill(c);
		if (one_in(c, 2))
			emit_move(c);
		emit_use(c);
	}
	for (at = 0; at < NUMBERS; at += 8) {
		EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_0, BPF_REG_10, at - NUMBERS));
		emit_mix(c, BPF_REG_0);
	}
	emit_exit(c, SUM);
	return c->abilities & MODEL;
}

const struct suite pointers_suite = { "pointers", NULL, build_pointers };

static u32 emit_test(struct test_case *c, u8 op, s32 limit)
{
	return emit_jump(c, BPF_RAW_INSN((one_in(c, 2) ? BPF_JMP : BPF_JMP32) | op, COUNTER, 0, 0,
					 limit));
}

/* The inner test's limit is at the counter's last value, or just to either side of it. */
static bool build_counters(struct test_case *c, u32 number)
{
	static const u8 inner[] = {
		BPF_JGE, BPF_JGT, BPF_JLT, BPF_JLE, BPF_JSGE, BPF_JSGT, BPF_JSLT, BPF_JEQ
	};
	static const u8 latches[] = { BPF_JNE, BPF_JLT, BPF_JSLT };
	s32 first = one_in(c, 6) ? -2 : below(c, 3), step = 1 + below(c, 3);
	s32 last = first + step * (2 + below(c, 4));
	u8 latch = first < 0 && one_in(c, 2) ? BPF_JSLT : PICK(c, latches);
	struct bpf_insn add = BPF_RAW_INSN(ALU_CLASS(first < 0 || one_in(c, 2)) | BPF_ADD, COUNTER,
					   0, 0, step);
	u32 top, jump, done = 0;

	name_case(c, "from %d to %d in steps of %d", first, last, step);
	EMIT(c, BPF_MOV64_IMM(SUM, 1), BPF_MOV64_IMM(COUNTER, first));
	top = c->nr_insns;
	if (number % 3 == 0)
		done = emit_test(c, latch == BPF_JLT ? BPF_JGT : BPF_JSGT, last);
	jump = emit_test(c, PICK(c, inner), last - 1 + below(c, 3));
	emit_mix(c, COUNTER);
	EMIT(c, BPF_STX_MEM(BPF_DW, BPF_REG_10, SUM, -8));
	land(c, jump);
	EMIT(c, BPF_ALU64_IMM(BPF_XOR, SUM, 0x55));
	if (number % 3 == 1)
		done = emit_test(c, latch == BPF_JNE ? BPF_JEQ : BPF_JSGE, last);
	EMIT(c, add);
	aim(c, done ? emit_jump(c, GOTO) : emit_test(c, latch, last + step), top);
	if (done)
		land(c, done);
	emit_exit(c, SUM);
	return c->abilities & MODEL;
}

const struct suite counters_suite = { "counters", NULL, build_counters };
