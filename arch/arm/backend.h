/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the ARM back end call in each other. */
#ifndef REJIT_ARM_BACKEND_H
#define REJIT_ARM_BACKEND_H

#include "arch/arm/tables.h"
#include "translate/machine/machine.h"

/* The flexible second operand of a data-processing instruction. */
struct arm_operand {
	u32 value;
	u32 shift;
};

/* select.c */
u32 rejit_arm_select(struct rejit_emitter *e, struct ir_node *n);

/* arith.c */
u32 rejit_arm_select_arith(struct rejit_emitter *e, struct ir_node *n);
struct arm_operand rejit_arm_operand(struct rejit_emitter *e, struct ir_node *n);
u32 rejit_arm_alu(struct rejit_emitter *e, enum arm_form with_imm, enum arm_form with_reg,
		  struct ir_node *a, struct ir_node *b);
u32 rejit_arm_add(struct rejit_emitter *e, u32 base, u32 addend);

/* compare.c, wide.c and memory.c */
u32 rejit_arm_select_conditional(struct rejit_emitter *e, struct ir_node *n);
u32 rejit_arm_select_wide(struct rejit_emitter *e, struct ir_node *n);
u32 rejit_arm_select_access(struct rejit_emitter *e, struct ir_node *n);
u32 rejit_arm_select_atomic(struct rejit_emitter *e, struct ir_node *n);
void rejit_arm_expand_atomic(struct rejit_emitter *e, const struct rejit_insn *insn);

/* peephole.c */
void rejit_arm_peephole(struct rejit_emitter *e, struct rejit_insn *head);
bool rejit_arm_widen(struct rejit_emitter *e, const struct rejit_insn *insn);

#endif /* REJIT_ARM_BACKEND_H */
