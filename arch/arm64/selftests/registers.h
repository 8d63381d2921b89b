/* SPDX-License-Identifier: GPL-2.0 */
/* For selftests/compiler/meanings.c. */
#include "compiler/nzcv.h"

#define NR_REGISTERS	32

static void read_cpu(const mcontext_t *context, struct cpu *cpu)
{
	memcpy(cpu->regs, context->regs, sizeof(context->regs));
	cpu->regs[31] = context->sp;
	cpu->pc = context->pc;
	cpu->flags = context->pstate >> 28 & 15;
}

static void write_cpu(mcontext_t *context, const struct cpu *cpu)
{
	memcpy(context->regs, cpu->regs, sizeof(context->regs));
	context->sp = cpu->regs[31];
	context->pc = cpu->pc;
	context->pstate = (context->pstate & ~GENMASK_ULL(31, 28)) | cpu->flags << 28;
}
