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

static void load_arguments(struct ir_builder *b)
{
	struct ir_node *array = parameter(b->f, 0);
	unsigned int i;

	for (i = 0; i < REJIT_MAX_ARGS; i++)
		ir_write(b, BPF_REG_1 + i,
			 ir_load(b->f, array, i * sizeof(u64), b->f->c->target->word_size));
}

static struct ir_node *checked_word(struct ir_function *f, const struct rejit_entry_check *check)
{
	return ir_load(f, ir_const(f, f->word, check->address), 0, 4);
}

/* Test as many of the @count checks as have the first's marker, and return their number. */
static u32 test_words(struct ir_function *f, const struct rejit_entry_check *checks, u32 count,
		      struct ir_block *failed)
{
	u32 marker = checks->marker, idle = checks->value & marker, i;
	struct ir_node *word = checked_word(f, checks);

	if (!marker) {
		ir_leave_if(f, REJIT_NE, word, ir_const(f, IR_I32, checks->value), failed);
		return 1;
	}
	for (i = 1; i < count; i++) {
		if (checks[i].marker != marker || (checks[i].value & marker) != idle)
			break;
		word = ir_binary(f, idle ? IR_AND : IR_OR, word, checked_word(f, &checks[i]));
	}
	ir_leave_if(f, idle ? REJIT_EQ : REJIT_NE, ir_binary_imm(f, IR_AND, word, marker),
		    ir_const(f, IR_I32, 0), failed);
	return i;
}

/* Leave for the original program if anything has been attached to it. */
static void build_entry_checks(struct ir_function *f, struct ir_node *context,
			       struct ir_node *count)
{
	const struct rejit_source *source = f->c->source;
	struct ir_block *failed = ir_cold_block(f), *rest;
	u32 i = 0;

	while (i < source->nr_checks)
		i += test_words(f, &source->checks[i], source->nr_checks - i, failed);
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
	bool checked = c->source->nr_checks && f->subprog == c->schedule[c->nr_scheduled - 1];
	struct ir_node *context, *count;

	if (!f->subprog->is_entry) {
		take_arguments(b);
		return;
	}
	if (f->subprog->callback) {
		load_arguments(b);
		return;
	}
	context = parameter(f, 0);
	count = checked || f->subprog->tail_calls ? count_on_entry(f) : NULL;
	ir_write(b, BPF_REG_1, context);
	if (f->subprog->tail_calls)
		ir_set(f, IR_VARIABLE_COUNT, count);
	if (checked)
		build_entry_checks(f, context, count);
}
