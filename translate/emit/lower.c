// SPDX-License-Identifier: GPL-2.0
/* Replace every pseudo-instruction but TABLE with real ones, now that the frame is known. */
#include "translate/emit/emit.h"

static u32 slot_offset(const struct rejit_emitter *e, u32 base, s64 location)
{
	return base + (location - REJIT_FIRST_SLOT) * e->c->target->word_size;
}

static void lower_move(struct rejit_emitter *e, u32 slots, s64 to, s64 from)
{
	const struct rejit_target_ops *ops = e->c->target->ops;

	if (to >= REJIT_FIRST_SLOT)
		ops->store(e, from, slot_offset(e, slots, to));
	else if (from >= REJIT_FIRST_SLOT)
		ops->load(e, to, slot_offset(e, slots, from));
	else if (to != from)
		ops->move(e, to, from);
}

static void lower_make(struct rejit_emitter *e, u32 reg, const struct rejit_value *value)
{
	if (value->kind == REJIT_CONSTANT)
		e->c->target->ops->constant(e, reg, value->constant);
	else
		e->c->target->ops->frame_address(e, reg, value->constant);
}

static void lower_tail(struct rejit_emitter *e, const struct rejit_insn *insn)
{
	const struct rejit_target *target = e->c->target;
	struct rejit_insn *label = rejit_label_of(insn);

	target->ops->epilogue(e, &e->f->frame, false);
	if (label)
		rejit_emit_form(e, target->jump, REJIT_ARGS(rejit_label_arg(label)));
	else
		target->ops->jump_register(e, insn->op[insn->form->nr_operands - 2].reg);
}

/* The spill slots start @slots bytes above the stack pointer. */
static void lower_insn(struct rejit_emitter *e, const struct rejit_insn *insn, u32 slots)
{
	const struct rejit_target *target = e->c->target;

	if (insn->form == &rejit_move_form)
		lower_move(e, slots, insn->op[0].imm, insn->op[1].imm);
	else if (insn->form == &rejit_make_form)
		lower_make(e, insn->op[0].imm, &e->f->values[insn->op[1].imm]);
	else if (insn->form == target->abi.entry)
		target->ops->prologue(e, &e->f->frame);
	else if (insn->form == target->abi.ret)
		target->ops->epilogue(e, &e->f->frame, true);
	else if (insn->form == target->abi.tail)
		lower_tail(e, insn);
	else if (insn->form != &rejit_copy_form)
		target->ops->expand(e, insn);
}

void rejit_pass_lower(struct ir_function *f)
{
	u32 max_stack = f->c->options->max_stack / (f->subprog->calls_programs ? 3 : 1);
	struct rejit_emitter e = { .c = f->c, .f = f };
	u32 slots = f->frame.locals;
	struct rejit_insn *insn;

	f->frame.locals = round_up(slots + f->nr_slots * f->c->target->word_size, 8);
	if (!f->frame.calls && f->frame.locals == f->c->target->abi.call_area)
		f->frame.locals = 0;
	f->frame.saved = f->used_registers & f->c->target->abi.preserved;
	ir_for_each_block(e.block, f) {
		rejit_for_each_insn(insn, e.block->label) {
			if (!rejit_work(f->c, 1))
				return;
			if (insn->form->format || insn->form == &rejit_table_form)
				continue;
			rejit_seek(&e, insn);
			lower_insn(&e, insn, slots);
			rejit_remove(insn);
		}
	}

	f->subprog->stack = max(f->subprog->stack, f->frame.size + f->callee_stack);
	if (f->subprog->stack > max_stack)
		rejit_refuse(f->c, -E2BIG, f->subprog->start,
			     "needs %u bytes of stack with its callees; the limit is %u",
			     f->subprog->stack, max_stack);
}
