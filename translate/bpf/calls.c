// SPDX-License-Identifier: GPL-2.0
/* Calls to helpers and to subprograms. */
#include "translate/bpf/build.h"

/* An unknown helper reads all five, and must not keep what they held before alive. */
static void lose_arguments(struct ir_builder *b)
{
	struct ir_node *zero = ir_const(b->f, IR_I64, 0);
	unsigned int reg;

	for (reg = BPF_REG_1; reg <= BPF_REG_5; reg++)
		ir_write(b, reg, zero);
}

static void call_through_ax(struct ir_builder *b, const struct rejit_helper *helper)
{
	struct ir_node *frame = ir_read(b, BPF_REG_10, IR_I64), *args[REJIT_MAX_ARGS];
	unsigned int i;

	args[0] = ir_binary(b->f, IR_ADD, frame, ir_read(b, REJIT_REG_AX, IR_I64));
	for (i = 1; i < REJIT_MAX_ARGS; i++)
		args[i] = ir_const(b->f, IR_I64, 0);
	ir_write(b, REJIT_REG_AX, ir_call(b->f, helper, args));
}

static struct ir_node *read_argument(struct ir_builder *b, unsigned int reg,
				     const struct rejit_arg *arg)
{
	struct ir_node *value = ir_read(b, reg, arg->width == REJIT_U64 ? IR_I64 : b->f->word);

	if (!arg->low_bits)
		return value;
	if (arg->low_bits < 0)
		return ir_extend_sign(b->f, value, -arg->low_bits);
	return ir_binary_imm(b->f, IR_AND, value, ir_low_bits(arg->low_bits));
}

void ir_build_helper_call(struct ir_builder *b, const struct rejit_helper *helper)
{
	struct ir_node *args[REJIT_MAX_ARGS];
	unsigned int i;

	if (helper->linkage == REJIT_LINK_AX) {
		call_through_ax(b, helper);
		return;
	}
	for (i = 0; i < helper->nr_args; i++)
		args[i] = read_argument(b, BPF_REG_1 + i, &helper->args[i]);
	ir_write(b, BPF_REG_0, ir_call(b->f, helper, args));
	if (helper->linkage == REJIT_LINK_BPF)
		lose_arguments(b);
}

void ir_build_local_call(struct ir_builder *b, struct rejit_subprog_info *callee)
{
	struct ir_node *words[2 * REJIT_MAX_ARGS], *call;
	struct ir_function *f = b->f;
	unsigned int count = 0, i;

	for (i = 0; i < REJIT_MAX_ARGS; i++) {
		if (callee->param_size[i])
			words[count++] = ir_read(b, BPF_REG_1 + i, f->word);
		if (callee->param_size[i] > f->c->target->word_size)
			words[count++] = ir_unary(f, IR_HIGH, ir_read(b, BPF_REG_1 + i, IR_I64));
	}
	call = ir_node(f, IR_LOCAL_CALL, callee->result_size == 8 ? IR_I64 : f->word, count, words);
	call->subprog = callee;
	ir_deduce(f, call);
	ir_write(b, BPF_REG_0, call);
	lose_arguments(b);
}
