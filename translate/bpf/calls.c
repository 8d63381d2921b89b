// SPDX-License-Identifier: GPL-2.0
/*
 * How control enters and leaves a function: parameters, guards, calls and returns.
 *
 * A subprogram is built to take five 64-bit arguments and return one. When it has
 * been optimised, ir_fit_signature() drops the words that it does not need, and its
 * callers, which are built later, pass only the rest.
 */
#include "translate/bpf/build.h"
#include "translate/passes.h"

static struct ir_node *parameter(struct ir_function *f, unsigned int word)
{
	struct ir_node *n = ir_node(f, IR_PARAM, f->word, 0, NULL);

	n->imm = word;
	return n;
}

static unsigned int words_per_register(const struct ir_function *f)
{
	return f->word == IR_I32 ? 2 : 1;
}

static void take_arguments(struct ir_builder *b)
{
	struct ir_node *words[2 * REJIT_MAX_ARGS];
	struct ir_function *f = b->f;
	unsigned int i;

	for (i = 0; i < REJIT_MAX_ARGS * words_per_register(f); i++)
		words[i] = parameter(f, i);
	for (i = 0; i < REJIT_MAX_ARGS; i++)
		ir_write(b, BPF_REG_1 + i, f->word == IR_I64 ? words[i] :
			 ir_binary(f, IR_PAIR, words[2 * i], words[2 * i + 1]));
}

static struct ir_node *guard_word(struct ir_function *f, const struct rejit_guard *guard)
{
	return ir_load(f, ir_const(f, f->word, guard->address), 0, 4);
}

/* Test as many of the @count guards as have the first's telltale, and return their number. */
static u32 test_guards(struct ir_function *f, const struct rejit_guard *guards, u32 count,
		       struct ir_block *hooked)
{
	u32 telltale = guards->telltale, idle = guards->value & telltale, i;
	struct ir_node *word = guard_word(f, guards);

	if (!telltale) {
		ir_leave_if(f, REJIT_NE, word, ir_const(f, IR_I32, guards->value), hooked);
		return 1;
	}
	for (i = 1; i < count; i++) {
		if (guards[i].telltale != telltale || (guards[i].value & telltale) != idle)
			break;
		word = ir_binary(f, idle ? IR_AND : IR_OR, word, guard_word(f, &guards[i]));
	}
	ir_leave_if(f, idle ? REJIT_EQ : REJIT_NE, ir_binary_imm(f, IR_AND, word, telltale),
		    ir_const(f, IR_I32, 0), hooked);
	return i;
}

/* Leave for the original program if anything has been attached to it. */
static void check_guards(struct ir_function *f, struct ir_node *context, struct ir_node *count)
{
	const struct rejit_source *source = f->c->source;
	struct ir_block *hooked = ir_cold_block(f), *rest;
	u32 i = 0;

	while (i < source->nr_guards)
		i += test_guards(f, &source->guards[i], source->nr_guards - i, hooked);
	rest = f->at;
	ir_seek_end(f, hooked);
	ir_make(f, IR_TAIL, IR_VOID, context,
		ir_binary_imm(f, IR_ADD, count, source->original_insns),
		ir_const(f, f->word, source->original));
	ir_seek_end(f, rest);
}

/* Where the kernel calls the code itself, it passes a pointer in place of the count. */
static struct ir_node *count_on_entry(struct ir_function *f)
{
	struct ir_node *second = parameter(f, 1);

	if (f->c->source->detoured)
		return second;
	return ir_select(f, REJIT_LEU, second, ir_const(f, f->word, REJIT_MAX_TAIL_CALLS), second,
			 ir_const(f, f->word, 0));
}

void ir_build_entry(struct ir_builder *b)
{
	struct ir_function *f = b->f;
	struct rejit_compiler *c = f->c;
	bool guarded = c->source->nr_guards && f->routine == c->schedule[c->nr_scheduled - 1];
	struct ir_node *context, *count;

	if (!f->routine->is_entry) {
		take_arguments(b);
		return;
	}
	context = parameter(f, 0);
	count = guarded || f->routine->tail_calls ? count_on_entry(f) : NULL;
	ir_write(b, BPF_REG_1, context);
	if (f->routine->tail_calls)
		ir_set(f, IR_VARIABLE_COUNT, count);
	if (guarded)
		check_guards(f, context, count);
}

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

static void fit_parameters(struct ir_function *f)
{
	unsigned int per_register = words_per_register(f), word_size = f->c->target->word_size;
	u8 *size = f->routine->param_size;
	struct ir_node *n;
	unsigned int i;

	ir_for_each_node(n, f->entry) {
		if (n->op == IR_PARAM) {
			i = (u32)n->imm / per_register;
			size[i] = max_t(u8, size[i], ((u32)n->imm % per_register + 1) * word_size);
		}
	}
	ir_for_each_node(n, f->entry) {
		if (n->op == IR_PARAM) {
			i = (u32)n->imm / per_register;
			n->imm = (u32)n->imm % per_register;
			while (i--)
				n->imm += size[i] / word_size;
		}
	}
}

static void fit_result(struct ir_function *f)
{
	struct ir_block *b;

	f->routine->result_size = 4;
	ir_for_each_block(b, f) {
		const struct ir_node *end = b->last;

		if (end->op == IR_RETURN &&
		    (f->word == IR_I32 ? end->arg[1]->bits : !ir_fits_u32(end->arg[0])))
			f->routine->result_size = 8;
	}
	ir_for_each_block(b, f)
		if (b->last->op == IR_RETURN && f->routine->result_size == 4)
			b->last->nr_args = 1;
}

void ir_fit_signature(struct ir_function *f)
{
	if (f->routine->is_entry)
		return;
	ir_sweep(f);
	if (f->c->error)
		return;
	fit_parameters(f);
	fit_result(f);
}
