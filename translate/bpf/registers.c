// SPDX-License-Identifier: GPL-2.0
/*
 * BPF registers are variables, for the ssa pass. Between one jump target and the next
 * their values are simply remembered, so few reads and writes become nodes.
 */
#include "translate/bpf/build.h"

/* R6-R9 survive a call, so each depth of inlining has its own. */
u32 ir_variable_of(const struct ir_builder *b, unsigned int reg)
{
	if (reg == REJIT_REG_AX)
		return IR_VARIABLE_AX;
	return IR_VARIABLE_R0 + reg + (reg < BPF_REG_6 ? 0 : IR_NR_PRESERVED * b->instance->depth);
}

struct ir_node *ir_read(struct ir_builder *b, unsigned int reg, enum ir_type type)
{
	struct ir_node **value = b->value[reg];

	if (!value[IR_I32] && !value[IR_I64])
		value[IR_I64] = reg == BPF_REG_10 ? ir_frame(b->f, IR_I64, b->instance->area, 0) :
						    ir_get(b->f, IR_I64, ir_variable_of(b, reg));
	if (!value[type])
		value[type] = ir_convert(b->f, type, value[IR_I32] ?: value[IR_I64]);
	return value[type];
}

/* An i32 is zero-extended. */
void ir_write(struct ir_builder *b, unsigned int reg, struct ir_node *value)
{
	b->value[reg][IR_I32] = value->type == IR_I32 ? value : NULL;
	b->value[reg][IR_I64] = value->type == IR_I32 ? NULL : value;
	b->unsaved |= BIT(reg);
}

void ir_save_registers(struct ir_builder *b)
{
	for (; b->unsaved; b->unsaved &= b->unsaved - 1) {
		unsigned int reg = __ffs64(b->unsaved);

		ir_set(b->f, ir_variable_of(b, reg), ir_read(b, reg, IR_I64));
	}
}

/* Go on in @block, which may be NULL, with nothing known of the registers. */
void ir_resume_in(struct ir_builder *b, struct ir_block *block)
{
	memset(b->value, 0, sizeof(b->value));
	b->unsaved = 0;
	ir_seek_end(b->f, block);
}
