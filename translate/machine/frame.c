// SPDX-License-Identifier: GPL-2.0
/* The layout of a function's stack frame. The allocator adds its spill slots on top. */
#include "translate/machine/machine.h"

/*
 * The words of a helper's prototype. It may write to the stack slot of each, even of
 * one that it never reads and that the call leaves out.
 */
static u32 declared_words(const struct ir_function *f, const struct ir_node *call)
{
	if (call->helper->native)
		return call->nr_args;
	return REJIT_MAX_ARGS * sizeof(u64) / f->c->target->word_size;
}

/* An area that nothing points into takes no space. */
static void survey(struct ir_function *f, struct ir_node *n, u32 *stack_words)
{
	u32 in_registers = f->c->target->abi.nr_c_arguments;
	u32 i;

	f->frame.calls |= n->op == IR_CALL || n->op == IR_LOCAL_CALL;
	if (n->op == IR_CALL && declared_words(f, n) > in_registers)
		*stack_words = max(*stack_words, declared_words(f, n) - in_registers);
	for (i = 0; i < n->nr_args; i++) {
		if (n->arg[i]->op == IR_FRAME)
			f->areas[n->arg[i]->frame.area].is_used = true;
	}
}

/* From the stack pointer up: what callees are owed, then each area above its parent's. */
void rejit_lay_out_frame(struct ir_function *f)
{
	const struct rejit_target *target = f->c->target;
	u32 i, stack_words = 0, base;
	struct ir_block *b;
	struct ir_node *n;

	ir_for_each_block(b, f) {
		ir_for_each_node(n, b)
			survey(f, n, &stack_words);
	}
	base = round_up(target->abi.call_area + stack_words * target->word_size, 8);
	for (i = 0; i < f->nr_areas; i++) {
		struct ir_area *area = &f->areas[i];

		area->top = i ? f->areas[area->parent].top : base;
		if (area->is_used)
			area->top += area->depth;
		f->frame.locals = max_t(u32, f->frame.locals, area->top);
	}
	rejit_limit_frame(f, 0);
}

/* Refuse the function unless its frame has space for @bytes more. */
bool rejit_limit_frame(struct ir_function *f, u32 bytes)
{
	if (f->frame.locals + bytes > REJIT_MAX_LOCALS)
		rejit_refuse(f->c, -E2BIG, f->subprog->start, "needs a frame of over %u bytes",
			     REJIT_MAX_LOCALS);
	return !f->c->error;
}
