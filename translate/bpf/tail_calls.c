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

static struct ir_node *function_of(struct ir_function *f, struct ir_node *program)
{
	return ir_load(f, program, f->c->source->layout.prog_func, f->c->target->word_size);
}

static struct ir_node *distance_in(struct ir_function *f, struct ir_node *word,
				   const struct rejit_hop *hop)
{
	unsigned int spare = ir_width(f->word) - hop->nr_bits;

	if (!hop->nr_bits)
		return ir_const(f, f->word, 0);
	word = ir_binary_imm(f, IR_SHL, ir_convert(f, f->word, word), spare - hop->first_bit);
	return ir_binary_imm(f, IR_SHL, ir_binary_imm(f, IR_ASHR, word, spare), hop->shift);
}

/* The entry of a translation, for the case that control does not go to @stock. */
static struct ir_node *follow_hops(struct ir_function *f, struct ir_node *program,
				   struct ir_block *stock)
{
	const struct rejit_source *source = f->c->source;
	struct ir_node *at = function_of(f, program), *word;
	const struct rejit_hop *hop;
	s64 offset = 0;

	for (hop = source->hops; hop < source->hops + source->nr_hops; hop++) {
		offset += hop->offset;
		word = ir_load(f, at, offset, hop->size);
		if (hop->mask)
			ir_leave_if(f, REJIT_NE, ir_binary_imm(f, IR_AND, word, hop->mask),
				    ir_const(f, word->type, hop->value), stock);
		at = hop->is_pointer ? ir_convert(f, f->word, word) :
				       ir_binary(f, IR_ADD, at, distance_in(f, word, hop));
		offset = hop->is_pointer ? 0 : offset;
	}
	return ir_binary_imm(f, IR_ADD, at, offset + source->chain_offset);
}

static struct ir_node *ask_for_entry(struct ir_function *f, struct ir_node *program,
				     struct ir_block *stock)
{
	struct ir_node *entry = ir_call(f, f->c->source->find_entry, &program);

	entry = ir_convert(f, f->word, entry);
	ir_leave_if(f, REJIT_EQ, entry, ir_const(f, f->word, 0), stock);
	return entry;
}

/* Where to go is found out once, since that can change at any time. */
static void jump_to_entry(struct ir_function *f, struct ir_node *context, struct ir_node *program,
			  struct ir_node *count)
{
	struct ir_block *stock = ir_cold_block(f);
	struct ir_node *entry;

	entry = (f->c->source->nr_hops ? follow_hops : ask_for_entry)(f, program, stock);
	ir_make(f, IR_TAIL, IR_VOID, context, count, entry);
	ir_seek_end(f, stock);
	ir_resume_original(f, context, insns_of(f, program), count);
}

/* A translated program is told the count so far, and any other gets its instructions. */
static void jump_to_function(struct ir_function *f, struct ir_node *context,
			     struct ir_node *program, struct ir_node *count)
{
	const struct rejit_options *options = f->c->options;
	struct ir_node *function = function_of(f, program), *distance, *second;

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
	array = ir_binary_imm(f, IR_ADD, array, source->layout.array_programs);
	program = ir_load(f, ir_element(f, array, index, word_size), 0, word_size);
	if (!ir_leave_if(f, REJIT_EQ, program, ir_const(f, f->word, 0), failed))
		return NULL;

	context = ir_read(b, BPF_REG_1, f->word);
	if (!b->instance->is_last)
		return call_program(f, context, program, count);
	if (source->find_entry || source->nr_hops)
		jump_to_entry(f, context, program, count);
	else
		jump_to_function(f, context, program, count);
	return NULL;
}
