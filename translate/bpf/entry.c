// SPDX-License-Identifier: GPL-2.0
/* How control enters a function: its parameters, the count of tail calls, and the entry checks. */
#include "translate/bpf/build.h"

static struct ir_node *parameter(struct ir_function *f, unsigned int word)
{
	struct ir_node *n = ir_node(f, IR_PARAM, f->word, 0, NULL);

	n->imm = word;
	return n;
}

static void take_arguments(struct ir_builder *b)
{
	struct ir_node *words[2 * REJIT_MAX_ARGS];
	struct ir_function *f = b->f;
	unsigned int i;

	for (i = 0; i < REJIT_MAX_ARGS * ir_words_per_register(f); i++)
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
		       struct ir_block *failed)
{
	u32 telltale = guards->telltale, idle = guards->value & telltale, i;
	struct ir_node *word = guard_word(f, guards);

	if (!telltale) {
		ir_leave_if(f, REJIT_NE, word, ir_const(f, IR_I32, guards->value), failed);
		return 1;
	}
	for (i = 1; i < count; i++) {
		if (guards[i].telltale != telltale || (guards[i].value & telltale) != idle)
			break;
		word = ir_binary(f, idle ? IR_AND : IR_OR, word, guard_word(f, &guards[i]));
	}
	ir_leave_if(f, idle ? REJIT_EQ : REJIT_NE, ir_binary_imm(f, IR_AND, word, telltale),
		    ir_const(f, IR_I32, 0), failed);
	return i;
}

/* Leave for the original program if anything has been attached to it. */
static void check_guards(struct ir_function *f, struct ir_node *context, struct ir_node *count)
{
	const struct rejit_source *source = f->c->source;
	struct ir_block *failed = ir_cold_block(f), *rest;
	u32 i = 0;

	while (i < source->nr_guards)
		i += test_guards(f, &source->guards[i], source->nr_guards - i, failed);
	rest = f->at;
	ir_seek_end(f, failed);
	ir_resume_original(f, context, ir_const(f, f->word, source->original_insns), count);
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
	bool guarded = c->source->nr_guards && f->subprog == c->schedule[c->nr_scheduled - 1];
	struct ir_node *context, *count;

	if (!f->subprog->is_entry) {
		take_arguments(b);
		return;
	}
	context = parameter(f, 0);
	count = guarded || f->subprog->tail_calls ? count_on_entry(f) : NULL;
	ir_write(b, BPF_REG_1, context);
	if (f->subprog->tail_calls)
		ir_set(f, IR_VARIABLE_COUNT, count);
	if (guarded)
		check_guards(f, context, count);
}
