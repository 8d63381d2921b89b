// SPDX-License-Identifier: GPL-2.0
/* The select op, which hands each node to the file for its kind. */
#include "arch/arm/backend.h"

u32 rejit_arm_select(struct rejit_emitter *e, struct ir_node *n)
{
	if (n->type == IR_I64 && ir_has(n, IR_PURE))
		return rejit_arm_select_wide(e, n);

	switch (n->op) {
	case IR_SELECT:
	case IR_BRANCH:
		return rejit_arm_select_conditional(e, n);
	case IR_PERCPU_OFFSET:
		return rejit_define_form(e, rejit_row(e, MRC_PERCPU), NULL, 0);
	case IR_CURRENT_TASK:
		return rejit_define_form(e, rejit_row(e, MRC_TASK), NULL, 0);
	case IR_LOAD:
	case IR_STORE:
	case IR_ACQUIRE:
	case IR_RELEASE:
		return rejit_arm_select_access(e, n);
	case IR_UPDATE:
	case IR_FETCH:
	case IR_CMPXCHG:
		return rejit_arm_select_atomic(e, n);
	case IR_NOSPEC:
		/* As in the kernel's own JIT for ARM. */
		return REJIT_NO_REG;
	default:
		return rejit_arm_select_arith(e, n);
	}
}
