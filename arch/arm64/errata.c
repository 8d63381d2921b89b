// SPDX-License-Identifier: GPL-2.0
/*
 * Cortex-A53 erratum 835769: a 64-bit multiply-accumulate that directly follows a
 * load or a store can give a wrong result. Like GCC and LLVM, we part the two on
 * every CPU. For erratum 843419, see constant.c.
 */
#include "arch/arm64/backend.h"

/* Bits 27 and 25 of an encoding tell the loads and stores from all other groups. */
#define GROUP_MASK	0x0a000000
#define GROUP_MEMORY	0x08000000

bool rejit_arm64_clash(const struct rejit_emitter *e, const struct rejit_insn *first,
		       const struct rejit_insn *second)
{
	unsigned long row = rejit_row_id(e, second);

	return (row == MADD_X || row == MSUB_X || row == UMADDL) &&
	       (first->form->opcode & GROUP_MASK) == GROUP_MEMORY;
}
