/* SPDX-License-Identifier: GPL-2.0 */
/* For selftests/compiler/native.c. */

#define CALLER_FRAME		8
#define PERCPU_OFFSET_AT	0
#define PC(context)		((context)->arm_pc)

static bool read_system_register(mcontext_t *context)
{
	const u16 *at = pointer_to(PC(context));
	bool thumb = context->arm_cpsr & BIT(5);
	u32 insn = (u32)at[!thumb] << 16 | at[thumb];

	/* mrc p15, 0, Rt, c13, c0, 4 */
	if ((insn & 0xffff0fff) != 0xee1d0f90)
		return false;
	(&context->arm_r0)[insn >> 12 & 15] = percpu_offset;
	return true;
}
