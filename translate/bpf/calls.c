// SPDX-License-Identifier: GPL-2.0
/* Calls to helpers and to subprograms, and tail calls. */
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

void ir_build_helper_call(struct ir_builder *b, const struct rejit_helper *helper)
{
	struct ir_node *args[REJIT_MAX_ARGS];
	unsigned int i;

	if (helper->linkage == REJIT_LINK_AX) {
		call_through_ax(b, helper);
		return;
	}
	for (i = 0; i < helper->nr_args; i++)
		args[i] = ir_read(b, BPF_REG_1 + i,
				  helper->args[i].width == REJIT_U64 ? IR_I64 : b->f->word);
	ir_write(b, BPF_REG_0, ir_call(b->f, helper, args));
	if (helper->linkage == REJIT_LINK_BPF)
		lose_arguments(b);
}

void ir_build_local_call(struct ir_builder *b, struct rejit_routine *callee)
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
	call->routine = callee;
	ir_deduce(f, call);
	ir_write(b, BPF_REG_0, call);
	lose_arguments(b);
}

static struct ir_node *array_size_of(struct ir_function *f, struct ir_node *array)
{
	const struct rejit_map *map = ir_map_of(f, array);

	if (map && f->c->options->optimise)
		return ir_const(f, IR_I32, map->max_entries);
	return ir_load(f, array, f->c->source->layout.array_max_entries, 4);
}

/*
 * A translated program is told the count so far, and any other gets its instructions.
 * Where to go is found out once, since that can change at any time.
 */
static void enter_program(struct ir_builder *b, struct ir_node *program, struct ir_node *count)
{
	struct ir_function *f = b->f;
	const struct rejit_source *source = f->c->source;
	const struct rejit_options *options = f->c->options;
	struct ir_node *function, *insns, *distance, *second;

	insns = ir_binary_imm(f, IR_ADD, program, source->layout.prog_insns);
	if (source->find_entry) {
		function = ir_convert(f, f->word, ir_call(f, source->find_entry, &program));
		insns = ir_binary(f, IR_ADD, insns, count);
	} else {
		function = ir_load(f, program, source->layout.prog_func, f->c->target->word_size);
	}
	distance = ir_binary_imm(f, IR_SUB, function, options->arena_start);
	second = ir_select(f, REJIT_LTU, distance, ir_const(f, f->word, options->arena_size), count,
			   insns);
	ir_make(f, IR_TAIL, IR_VOID, ir_read(b, BPF_REG_1, f->word), second, function);
}

/* The verifier has masked the index, if the loader needs that. */
void ir_build_tail_call(struct ir_builder *b, struct ir_block *failed)
{
	struct ir_function *f = b->f;
	struct ir_node *array = ir_read(b, BPF_REG_2, f->word), *program;
	struct ir_node *index = ir_read(b, BPF_REG_3, IR_I32);
	struct ir_node *count = ir_get(f, f->word, IR_VARIABLE_COUNT);
	struct ir_node *limit = ir_const(f, f->word, REJIT_MAX_TAIL_CALLS);
	unsigned int word_size = f->c->target->word_size;

	if (!ir_leave_if(f, REJIT_GEU, index, array_size_of(f, array), failed) ||
	    !ir_leave_if(f, REJIT_GEU, count, limit, failed))
		return;
	count = ir_binary_imm(f, IR_ADD, count, 1);
	if (f->c->source->counts_empty_slots)
		ir_set(f, IR_VARIABLE_COUNT, count);
	program = ir_load(f, ir_element(f, array, index, word_size),
			  f->c->source->layout.array_programs, word_size);
	if (ir_leave_if(f, REJIT_EQ, program, ir_const(f, f->word, 0), failed))
		enter_program(b, program, count);
}
