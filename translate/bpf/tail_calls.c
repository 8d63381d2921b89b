// SPDX-License-Identifier: GPL-2.0
/* Tail calls: a jump where the program has nothing left to do, and otherwise a call. */
#include "translate/bpf/build.h"

static struct ir_node *array_size_of(struct ir_function *f, struct ir_node *array)
{
	const struct rejit_map *map = ir_map_of(f, array);

	if (map && f->c->options->optimise)
		return ir_const(f, IR_I32, map->max_entries);
	return ir_load(f, array, f->c->source->layout.array_max_entries, 4);
}

/* End the block by leaving the program with these @insns to the kernel. */
void ir_resume_original(struct ir_function *f, struct ir_node *context, struct ir_node *insns,
			struct ir_node *count)
{
	ir_make(f, IR_TAIL, IR_VOID, context, ir_binary(f, IR_ADD, insns, count),
		ir_const(f, f->word, f->c->source->original));
}

static struct ir_node *insns_of(struct ir_function *f, struct ir_node *program)
{
	return ir_binary_imm(f, IR_ADD, program, f->c->source->layout.prog_insns);
}

/* Where to go is found out once, since that can change at any time. */
static void jump_to_entry(struct ir_function *f, struct ir_node *context, struct ir_node *program,
			  struct ir_node *count)
{
	struct ir_node *entry = ir_call(f, f->c->source->find_entry, &program);
	struct ir_block *stock = ir_cold_block(f);

	entry = ir_convert(f, f->word, entry);
	if (ir_leave_if(f, REJIT_EQ, entry, ir_const(f, f->word, 0), stock))
		ir_make(f, IR_TAIL, IR_VOID, context, count, entry);
	ir_seek_end(f, stock);
	ir_resume_original(f, context, insns_of(f, program), count);
}

/* A translated program is told the count so far, and any other gets its instructions. */
static void jump_to_function(struct ir_function *f, struct ir_node *context,
			     struct ir_node *program, struct ir_node *count)
{
	const struct rejit_options *options = f->c->options;
	struct ir_node *function, *distance, *second;

	function = ir_load(f, program, f->c->source->layout.prog_func, f->c->target->word_size);
	distance = ir_binary_imm(f, IR_SUB, function, options->arena_start);
	second = ir_select(f, REJIT_LTU, distance, ir_const(f, f->word, options->arena_size), count,
			   insns_of(f, program));
	ir_make(f, IR_TAIL, IR_VOID, context, second, function);
}

static struct ir_node *call_program(struct ir_function *f, struct ir_node *context,
				    struct ir_node *program, struct ir_node *count)
{
	unsigned int word_size = f->c->target->word_size;
	struct ir_node *slot = ir_scratch(f, word_size), *result;
	struct ir_node *args[] = { context, program, slot };

	f->subprog->calls_programs = true;
	ir_store(f, slot, 0, word_size, count);
	result = ir_call(f, f->c->source->call_program, args);
	ir_set(f, IR_VARIABLE_COUNT, ir_load(f, slot, 0, word_size));
	return result;
}

/*
 * Returns the other program's result, or NULL if control does not come back with one.
 * The verifier has masked the index, if the loader needs that.
 */
struct ir_node *ir_build_tail_call(struct ir_builder *b, struct ir_block *failed)
{
	struct ir_function *f = b->f;
	const struct rejit_source *source = f->c->source;
	struct ir_node *array = ir_read(b, BPF_REG_2, f->word), *program;
	struct ir_node *index = ir_read(b, BPF_REG_3, IR_I32);
	struct ir_node *count = ir_get(f, f->word, IR_VARIABLE_COUNT);
	struct ir_node *limit = ir_const(f, f->word, REJIT_MAX_TAIL_CALLS), *context;
	unsigned int word_size = f->c->target->word_size;

	if (!ir_leave_if(f, REJIT_GEU, index, array_size_of(f, array), failed) ||
	    !ir_leave_if(f, REJIT_GEU, count, limit, failed))
		return NULL;
	count = ir_binary_imm(f, IR_ADD, count, 1);
	if (source->counts_empty_slots)
		ir_set(f, IR_VARIABLE_COUNT, count);
	program = ir_load(f, ir_element(f, array, index, word_size), source->layout.array_programs,
			  word_size);
	if (!ir_leave_if(f, REJIT_EQ, program, ir_const(f, f->word, 0), failed))
		return NULL;

	context = ir_read(b, BPF_REG_1, f->word);
	if (!b->instance->is_last)
		return call_program(f, context, program, count);
	(source->find_entry ? jump_to_entry : jump_to_function)(f, context, program, count);
	return NULL;
}
