// SPDX-License-Identifier: GPL-2.0
/*
 * Constructors. Each makes its nodes at the cursor and returns the result, which
 * may be a value that already exists. Without the optimiser they fold no more
 * than identities and conversions, so that tests reach all of a back end.
 */
#include "translate/ir/ir.h"

/* Whether @n is a frame address of which an i32 holds all. */
static bool is_short_frame(const struct ir_function *f, const struct ir_node *n)
{
	return n->op == IR_FRAME && f->word == IR_I32;
}

/* What the conversion @op of @a is, if that takes no node. */
struct ir_node *ir_fold_conversion(struct ir_function *f, enum ir_op op, struct ir_node *a)
{
	switch (op) {
	case IR_TRUNC:
		if (a->op == IR_ZEXT || a->op == IR_SEXT || a->op == IR_PAIR)
			return ir_resolve(a->arg[0]);
		return is_short_frame(f, a) ? ir_frame(f, IR_I32, a->frame.area, a->frame.offset) :
					      NULL;
	case IR_HIGH:
		if (a->op == IR_PAIR)
			return ir_resolve(a->arg[1]);
		return a->op == IR_ZEXT || is_short_frame(f, a) ? ir_const(f, IR_I32, 0) : NULL;
	default:
		return NULL;
	}
}

struct ir_node *ir_unary(struct ir_function *f, enum ir_op op, struct ir_node *a)
{
	bool swaps = op == IR_BSWAP || op == IR_SWAP16;
	enum ir_type converted = op == IR_ZEXT || op == IR_SEXT ? IR_I64 : IR_I32;
	enum ir_type type = swaps ? a->type : converted;

	a = ir_resolve(a);
	if (ir_is_const(a) && (!swaps || f->c->options->optimise))
		return ir_const(f, type, ir_evaluate(op, type, a->imm, 0));
	return ir_fold_conversion(f, op, a) ?: ir_node(f, op, type, 1, &a);
}

/* @a, zero-extended or truncated to @type. */
struct ir_node *ir_convert(struct ir_function *f, enum ir_type type, struct ir_node *a)
{
	if (a->type == type)
		return ir_resolve(a);
	return ir_unary(f, type == IR_I64 ? IR_ZEXT : IR_TRUNC, a);
}

static struct ir_node *make_pair(struct ir_function *f, struct ir_node *low, struct ir_node *high)
{
	if (ir_is(high, 0))
		return ir_unary(f, IR_ZEXT, low);
	if (ir_is_const(low) && ir_is_const(high))
		return ir_const(f, IR_I64, ir_evaluate(IR_PAIR, IR_I64, low->imm, high->imm));
	return ir_make(f, IR_PAIR, IR_I64, low, high);
}

/* A leaf never points outside its area, so whatever is laid out beside that is private. */
static struct ir_node *fold_frame(struct ir_function *f, struct ir_node *frame, s64 addend)
{
	s64 offset = frame->frame.offset + (u64)addend;

	if (offset > 0 || offset < -(s64)f->areas[frame->frame.area].depth)
		return NULL;
	return ir_frame(f, frame->type, frame->frame.area, offset);
}

/* What @a @op @b is, given that @b is a constant, if that takes no node. */
static struct ir_node *fold_identity(struct ir_function *f, enum ir_op op, struct ir_node *a,
				     struct ir_node *b)
{
	switch (op) {
	case IR_ADD:
		if (a->op == IR_FRAME)
			return fold_frame(f, a, ir_signed(b));
		fallthrough;
	case IR_SUB:
	case IR_OR:
	case IR_XOR:
		return b->imm ? NULL : a;
	case IR_MUL:
	case IR_AND:
		if (!b->imm)
			return b;
		return ir_is(b, op == IR_MUL ? 1 : U64_MAX) ? a : NULL;
	default:
		return ir_properties[op] & IR_SHIFTS && !b->imm ? a : NULL;
	}
}

/* The result has @a's type, but for %IR_PAIR. A constant that commutes goes second. */
struct ir_node *ir_binary(struct ir_function *f, enum ir_op op, struct ir_node *a,
			  struct ir_node *b)
{
	struct ir_node *folded;

	a = ir_resolve(a);
	b = ir_resolve(b);
	if (op == IR_PAIR)
		return make_pair(f, a, b);
	if (ir_is_const(a) && ir_is_const(b) && f->c->options->optimise)
		return ir_const(f, a->type, ir_evaluate(op, a->type, a->imm, b->imm));
	if (ir_is_const(a) && !ir_is_const(b) && (ir_properties[op] & IR_COMMUTES))
		swap(a, b);
	folded = ir_is_const(b) ? fold_identity(f, op, a, b) : NULL;
	return folded ?: ir_make(f, op, a->type, a, b);
}

struct ir_node *ir_binary_imm(struct ir_function *f, enum ir_op op, struct ir_node *a, u64 imm)
{
	enum ir_type type = ir_properties[op] & IR_SHIFTS ? IR_I32 : a->type;

	return ir_binary(f, op, a, ir_const(f, type, imm));
}

static struct ir_node *spread_sign(struct ir_function *f, struct ir_node *a, unsigned int bits)
{
	unsigned int spare = ir_width(a->type) - bits;

	return ir_binary_imm(f, IR_ASHR, ir_binary_imm(f, IR_SHL, a, spare), spare);
}

/* The lowest @bits of @a with their sign extended, in @a's type. */
struct ir_node *ir_extend_sign(struct ir_function *f, struct ir_node *a, unsigned int bits)
{
	if (a->type == IR_I64 && (bits == 32 || (bits < 32 && f->word == IR_I32)))
		return ir_unary(f, IR_SEXT, spread_sign(f, ir_unary(f, IR_TRUNC, a), bits));
	return spread_sign(f, a, bits);
}

/* The lowest @size bytes of @a, reversed, in the type that a load of that size has. */
struct ir_node *ir_swap_bytes(struct ir_function *f, struct ir_node *a, unsigned int size)
{
	a = ir_convert(f, ir_type_of_size(size), a);
	if (size == 1)
		return ir_binary_imm(f, IR_AND, a, U8_MAX);
	if (size > 2)
		return ir_unary(f, IR_BSWAP, a);
	a = ir_unary(f, IR_SWAP16, a);
	return a->bits <= U16_MAX ? a : ir_binary_imm(f, IR_AND, a, U16_MAX);
}

struct ir_node *ir_select(struct ir_function *f, enum rejit_cond cond, struct ir_node *a,
			  struct ir_node *b, struct ir_node *then, struct ir_node *otherwise)
{
	struct ir_node *n;

	if (ir_resolve(then) == ir_resolve(otherwise))
		return ir_resolve(then);
	n = ir_make(f, IR_SELECT, then->type, a, b, then, otherwise);
	n->cond = cond;
	return n;
}

/* Returns the node itself. @address may have either type. */
struct ir_node *ir_load(struct ir_function *f, struct ir_node *address, s64 offset,
			unsigned int size)
{
	struct ir_node *n;

	address = ir_convert(f, f->word, address);
	n = ir_node(f, IR_LOAD, ir_type_of_size(size), 1, &address);
	n->imm = offset;
	n->size = size;
	ir_deduce(f, n);
	return n;
}

/* Load a word that is known to be a multiple of 4. */
struct ir_node *ir_load_pointer(struct ir_function *f, struct ir_node *address, s64 offset)
{
	struct ir_node *n = ir_load(f, address, offset, f->c->target->word_size);

	n->pointer = true;
	ir_deduce(f, n);
	return n;
}

/* Returns the node itself. @address and @value may have either type. */
struct ir_node *ir_store(struct ir_function *f, struct ir_node *address, s64 offset,
			 unsigned int size, struct ir_node *value)
{
	struct ir_node *n;

	address = ir_convert(f, f->word, address);
	value = ir_convert(f, ir_type_of_size(size), value);
	n = ir_make(f, IR_STORE, IR_VOID, address, value);
	n->imm = offset;
	n->size = size;
	return n;
}

/* Whether argument @index is an aligned pair of words. */
static bool takes_two_words(const struct ir_function *f, const struct rejit_helper *helper,
			    unsigned int index)
{
	return f->word == IR_I32 && (!helper->native || helper->args[index].width == REJIT_U64);
}

/* The number of the word that holds a helper's argument @index, or the lower of its two. */
unsigned int ir_first_word(const struct ir_function *f, const struct rejit_helper *helper,
			   unsigned int index)
{
	unsigned int word = 0, i;

	for (i = 0; i < index; i++)
		word = takes_two_words(f, helper, i) ? round_up(word, 2) + 2 : word + 1;
	return takes_two_words(f, helper, index) ? round_up(word, 2) : word;
}

/* That word's value in a call. */
struct ir_node *ir_call_argument(const struct ir_function *f, const struct ir_node *call,
				 unsigned int index)
{
	return ir_resolve(call->arg[ir_first_word(f, call->helper, index)]);
}

/* Only a native callee may rely on a 32-bit argument being extended to a word. */
static struct ir_node *argument_word(struct ir_function *f, const struct rejit_helper *helper,
				     enum rejit_width width, struct ir_node *value)
{
	if (width == REJIT_U64 || width == REJIT_POINTER)
		return ir_convert(f, f->word, value);
	value = ir_convert(f, IR_I32, value);
	if (!helper->native || f->word == IR_I32)
		return value;
	return ir_unary(f, width == REJIT_S32 ? IR_SEXT : IR_ZEXT, value);
}

static enum ir_type result_type(const struct ir_function *f, const struct rejit_helper *helper)
{
	if (helper->result == REJIT_U64)
		return IR_I64;
	return helper->native && helper->result != REJIT_POINTER ? IR_I32 : f->word;
}

/* Call @helper with its arguments, of either type. Returns the result as an i64. */
struct ir_node *ir_call(struct ir_function *f, const struct rejit_helper *helper,
			struct ir_node *const *args)
{
	struct ir_node *words[2 * REJIT_MAX_ARGS], *call;
	unsigned int count = 0, i;

	for (i = 0; i < helper->nr_args; i++) {
		enum rejit_width width = helper->args[i].width;

		while (count < ir_first_word(f, helper, i))
			words[count++] = ir_unused(f);
		words[count++] = argument_word(f, helper, width, args[i]);
		if (f->word == IR_I32 && width == REJIT_U64)
			words[count++] = ir_unary(f, IR_HIGH, ir_convert(f, IR_I64, args[i]));
	}
	call = ir_node(f, IR_CALL, result_type(f, helper), count, words);
	call->helper = helper;
	ir_deduce(f, call);
	if (call->type == IR_I32 && helper->result == REJIT_S32)
		return ir_unary(f, IR_SEXT, call);
	return ir_convert(f, IR_I64, call);
}

/* A variable has one type throughout. Number variables densely, from 0. */
struct ir_node *ir_get(struct ir_function *f, enum ir_type type, u32 variable)
{
	struct ir_node *n = ir_node(f, IR_GET, type, 0, NULL);

	n->imm = variable;
	return n;
}

void ir_set(struct ir_function *f, u32 variable, struct ir_node *value)
{
	ir_make(f, IR_SET, IR_VOID, value)->imm = variable;
}

/* The address of element @index, an unsigned i32, of an array. */
struct ir_node *ir_element(struct ir_function *f, struct ir_node *array, struct ir_node *index,
			   u32 stride)
{
	index = ir_convert(f, f->word, index);
	index = hweight32(stride) == 1 ? ir_binary_imm(f, IR_SHL, index, __ffs64(stride)) :
					 ir_binary_imm(f, IR_MUL, index, stride);
	return ir_binary(f, IR_ADD, array, index);
}

bool ir_has_percpu_offset(const struct ir_function *f)
{
	return f->c->source->layout.percpu_offset_at || rejit_has(f->c, f->c->target->can.percpu);
}

/* A word that each CPU has its own of: at the address @at or, if that is 0, in a register. */
static struct ir_node *word_of_cpu(struct ir_function *f, enum ir_op op, u64 at)
{
	return at ? ir_load_pointer(f, ir_const(f, f->word, at), 0) :
		    ir_node(f, op, f->word, 0, NULL);
}

/* What turns a per-CPU pointer into this CPU's address. */
struct ir_node *ir_percpu_offset(struct ir_function *f)
{
	return word_of_cpu(f, IR_PERCPU_OFFSET, f->c->source->layout.percpu_offset_at);
}

bool ir_has_current_task(const struct ir_function *f)
{
	const struct rejit_layout *layout = &f->c->source->layout;

	return layout->task_cpu &&
	       (layout->current_task_at || rejit_has(f->c, f->c->target->can.current_task));
}

struct ir_node *ir_current_task(struct ir_function *f)
{
	return word_of_cpu(f, IR_CURRENT_TASK, f->c->source->layout.current_task_at);
}

/*
 * End the cursor's block by returning the i64 @result. Where registers do not
 * zero-extend by themselves, C may count on a function to do it for its u32.
 */
void ir_return(struct ir_function *f, struct ir_node *result)
{
	bool whole = !f->subprog->is_entry || f->subprog->is_extension || f->subprog->callback ||
		     f->c->source->wide_result;
	struct ir_node *low;

	if (f->subprog->is_entry && f->c->source->scrub)
		result = ir_call(f, f->c->source->scrub, &result);
	low = whole && f->word == IR_I64 ? result : ir_unary(f, IR_TRUNC, result);
	if (whole && f->word == IR_I32)
		ir_make(f, IR_RETURN, IR_VOID, low, ir_unary(f, IR_HIGH, result));
	else if (f->c->target->can.free_zext)
		ir_make(f, IR_RETURN, IR_VOID, low);
	else
		ir_make(f, IR_RETURN, IR_VOID, ir_convert(f, f->word, low));
}

/* The address of the last @size bytes, or a few more, of memory that all its users share. */
struct ir_node *ir_scratch(struct ir_function *f, u32 size)
{
	struct ir_area *area = &f->areas[IR_SCRATCH_AREA];

	size = round_up(size, 8);
	area->depth = max(area->depth, size);
	return ir_frame(f, f->word, IR_SCRATCH_AREA, -(s32)size);
}
