// SPDX-License-Identifier: GPL-2.0
/* Long programs with many live stack slots, which the optimiser is apt to make worse. */
#include "cases/suite.h"

#define SUM	BPF_REG_6
#define MEMORY	BPF_REG_7

static s16 slot(u32 index)
{
	return -8 * (1 + index);
}

static void emit_update(struct test_case *c, s16 at)
{
	EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_2, BPF_REG_10, at),
	     BPF_ALU64_REG(BPF_ADD, SUM, BPF_REG_2), BPF_STX_MEM(BPF_DW, BPF_REG_10, SUM, at));
}

/* Returns how many instructions an exit takes, with its jump last. */
static u32 emit_step(struct test_case *c, enum shape shape, s16 at, u32 step)
{
	if (shape == SHAPE_LOOPS)
		EMIT(c, BPF_MOV64_IMM(BPF_REG_3, 0));
	if (shape == SHAPE_DIAMONDS)
		EMIT(c, BPF_JMP_IMM(BPF_JSET, SUM, BIT(step % 31), 3));
	emit_update(c, at);
	if (shape == SHAPE_LOOPS)
		EMIT(c, BPF_ALU64_IMM(BPF_ADD, BPF_REG_3, 1),
		     BPF_JMP_IMM(BPF_JLT, BPF_REG_3, 3, -5));
	if (shape != SHAPE_EXITS)
		return 0;
	EMIT(c, BPF_JMP_IMM(BPF_JNE, BPF_REG_2, step, 1), LONG_GOTO);
	return 5;
}

void build_shape(struct test_case *c, enum shape shape, u32 nr_slots, u32 nr_steps)
{
	static const char * const names[NR_SHAPES] = { "exits", "loops", "diamonds" };
	u32 first, stride = 0, i;

	name_case(c, "%u %s over %u slots", nr_steps, names[shape], nr_slots);
	c->strains = true;
	c->memory_size = MAX_BPF_STACK;
	c->nr_runs = 4;
	emit_map_value(c, MEMORY, MAP_MEMORY, 0);
	for (i = 0; i < nr_slots; i++)
		EMIT(c, BPF_LDX_MEM(BPF_DW, SUM, MEMORY, 8 * i),
		     BPF_STX_MEM(BPF_DW, BPF_REG_10, SUM, slot(i)));
	first = c->nr_insns;
	for (i = 0; i < nr_steps; i++)
		stride = emit_step(c, shape, slot(i % nr_slots), i);
	for (i = 0; stride && i < nr_steps; i++)
		land(c, first + stride * i + stride - 1);
	for (i = 0; i < nr_slots; i++)
		EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_2, BPF_REG_10, slot(i)),
		     BPF_ALU64_REG(BPF_XOR, SUM, BPF_REG_2));
	emit_exit(c, SUM);
}

static u32 count_shapes(void)
{
	return 2 * NR_SHAPES;
}

static bool build_shapes(struct test_case *c, u32 number)
{
	build_shape(c, number / 2, number % 2 ? 60 : 12, 100);
	return c->abilities & MODEL;
}

const struct suite shapes_suite = { "shapes", count_shapes, build_shapes };
