/* SPDX-License-Identifier: GPL-2.0 */
/* For selftests/compiler/native.c. */
#include "arch/arm64/arm64.h"

#define CALLER_FRAME		16
#define PERCPU_OFFSET_AT	0
#define PC(context)		((context)->pc)
#define MRS_SP_EL0		0xd5384100
#define MRS_TPIDR_EL1		0xd538d080
#define MRS_TPIDR_EL2		0xd53cd040

static bool read_system_register(mcontext_t *context)
{
	u32 insn = *(u32 *)PC(context), reg = insn & 31;

	if (insn - reg == MRS_SP_EL0)
		context->regs[reg] = host_task();
	else if (insn - reg == (features & REJIT_ARM64_VHE ? MRS_TPIDR_EL2 : MRS_TPIDR_EL1))
		context->regs[reg] = percpu_offset;
	else
		return false;
	return true;
}
