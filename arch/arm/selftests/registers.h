/* SPDX-License-Identifier: GPL-2.0 */
/* For selftests/compiler/meanings.c. */
#include "compiler/nzcv.h"

#define NR_REGISTERS	15
#define THUMB		BIT(5)

static void read_cpu(const mcontext_t *context, struct cpu *cpu)
{
	for (u32 i = 0; i < NR_REGISTERS; i++)
		cpu->regs[i] = ((const unsigned long *)context)[3 + i];
	cpu->pc = context->arm_pc | !!(context->arm_cpsr & THUMB);
	cpu->flags = context->arm_cpsr >> 28;
}

/* The registers follow three other words. Of the status, only the mode stays. */
static void write_cpu(mcontext_t *context, const struct cpu *cpu)
{
	for (u32 i = 0; i < NR_REGISTERS; i++)
		((unsigned long *)context)[3 + i] = cpu->regs[i];
	context->arm_pc = cpu->pc & ~1;
	context->arm_cpsr = (context->arm_cpsr & 0x1f) | (cpu->pc & 1) * THUMB | cpu->flags << 28;
}
