// SPDX-License-Identifier: GPL-2.0
/*
 * Give every instruction its offset. Branches start in their shortest form and
 * only ever grow, so this ends; it ends only after a round that changed nothing,
 * so every branch then reaches. Reaches come from the tables alone.
 */
#include "translate/emit/emit.h"

#define IMAGE_ALIGN	16

static void emit_bare(struct rejit_emitter *e, const struct rejit_form *form)
{
	rejit_emit_form(e, form, NULL, 0);
}

static bool straddles(const struct rejit_compiler *c, const struct rejit_insn *insn, u32 offset)
{
	u32 boundary = c->target->branch_boundary, first = c->options->skew + offset;

	return boundary && insn->form->traits & REJIT_JUMPS &&
	       (first ^ (first + rejit_size_of(insn) - 1)) >= boundary;
}

static u32 table_address_size(struct rejit_compiler *c)
{
	struct rejit_emitter e = { .c = c, .at = rejit_new_label(c) };
	const struct rejit_insn *insn;
	u32 size = 0;

	c->target->ops->image_address(&e, c->target->abi.order[0], 0);
	rejit_for_each_insn(insn, e.at)
		size += rejit_size_of(insn);
	return size;
}

/* Return the size of all the instructions. */
static u32 assign_offsets(struct rejit_emitter *e)
{
	const struct rejit_target *target = e->c->target;
	u32 offset = 0, table_bytes = e->c->tables ? table_address_size(e->c) : 0;
	struct rejit_insn *insn;

	rejit_for_each_insn(insn, e->c->code) {
		while (straddles(e->c, insn, offset)) {
			rejit_seek(e, insn);
			emit_bare(e, target->nop);
			insn->prev->offset = offset;
			offset += target->code_unit;
		}
		insn->offset = offset;
		offset += insn->form == &rejit_table_form ? table_bytes : rejit_size_of(insn);
	}
	return offset;
}

/* A label parts nothing, since control may fall through it. What jumps there needs no NOP. */
static void separate_hazards(struct rejit_emitter *e)
{
	const struct rejit_target *target = e->c->target;
	struct rejit_insn *insn, *last = NULL;

	rejit_for_each_insn(insn, e->c->code) {
		if (rejit_is_label(insn))
			continue;
		if (last && target->ops->is_hazard(e, last, insn)) {
			rejit_seek(e, last->next);
			emit_bare(e, target->nop);
		}
		last = insn;
	}
}

static void add_landing(struct rejit_emitter *e)
{
	if (e->c->target->ops->landing)
		e->c->target->ops->landing(e);
}

/* Return the label at which tail calls enter. */
static const struct rejit_insn *add_header(struct rejit_emitter *e)
{
	const struct rejit_target *target = e->c->target;
	struct rejit_insn *chained = rejit_new_label(e->c);

	e->at = e->c->code->next;
	if (e->c->source->detoured) {
		add_landing(e);
		target->ops->constant(e, __ffs64(rejit_fixed_register(target->abi.entry, 1)), 0);
	}
	rejit_splice(e->at, chained);
	add_landing(e);
	return chained;
}

static void branch_round_jump(struct rejit_emitter *e, struct rejit_insn *insn)
{
	struct rejit_insn *far = rejit_label_of(insn), *near = rejit_new_label(e->c);

	rejit_splice(insn->next, near);
	rejit_invert_branch(insn, near);
	e->at = near;
	rejit_emit_form(e, e->c->target->jump, REJIT_ARGS(rejit_label_arg(far)));
}

static void lengthen(struct rejit_emitter *e, struct rejit_insn *insn)
{
	const struct rejit_target_ops *ops = e->c->target->ops;

	rejit_seek(e, insn);
	if (insn->form->longer)
		insn->form = insn->form->longer;
	else if (ops->widen && ops->widen(e, insn))
		rejit_remove(insn);
	else if (rejit_find_role(insn->form, REJIT_COND) >= 0)
		branch_round_jump(e, insn);
	else
		rejit_refuse(e->c, -E2BIG, insn->origin, "too much code for a branch to span");
}

/* What is inserted has no offset yet, and is passed over until the next round. */
static bool lengthen_branches(struct rejit_emitter *e)
{
	struct rejit_insn *insn, *next;
	bool changed = false;

	for (insn = e->c->code->next; insn != e->c->code && rejit_work(e->c, 1); insn = next) {
		int index = insn->form->traits & REJIT_JUMPS ?
			    rejit_find_role(insn->form, REJIT_LABEL) : -1;

		next = insn->next;
		if (index >= 0 && !rejit_immediate_fits(insn->form->operands[index].kind,
							rejit_displacement(insn, index, 0))) {
			lengthen(e, insn);
			changed = true;
		}
	}
	return changed;
}

/* A callback runs on top of whatever has called its helper, which may be another callback. */
static void add_up_stack(struct rejit_compiler *c)
{
	u32 stack = c->schedule[c->nr_scheduled - 1]->stack, i;

	for (i = 0; i < c->nr_scheduled; i++)
		stack += c->schedule[i]->callback ? c->schedule[i]->stack : 0;
	if (stack > c->options->max_stack)
		rejit_refuse(c, -E2BIG, REJIT_NO_INSN,
			     "needs %u bytes of stack with its callbacks; the limit is %u", stack,
			     c->options->max_stack);
	c->image->stack = stack;
}

void rejit_lay_out(struct rejit_compiler *c)
{
	struct rejit_emitter e = { .c = c, .origin = REJIT_NO_INSN };
	const struct rejit_insn *chained = add_header(&e);
	struct rejit_image *image = c->image;

	if (c->target->ops->is_hazard)
		separate_hazards(&e);
	do
		image->text_size = assign_offsets(&e);
	while (lengthen_branches(&e));
	image->size = c->tables ? round_up(image->text_size, 4) + c->tables_size : image->text_size;
	image->chain_offset = chained->offset;
	add_up_stack(c);
}

static void locate_tables(struct rejit_compiler *c)
{
	u64 start = c->image->address + rejit_tables_offset(c);
	struct rejit_emitter e = { .c = c };
	struct rejit_insn *insn;

	rejit_for_each_insn(insn, c->code) {
		if (insn->form != &rejit_table_form)
			continue;
		rejit_seek(&e, insn);
		c->target->ops->image_address(&e, insn->op[0].reg, start + insn->op[1].imm);
		rejit_remove(insn);
	}
	if (!c->error && assign_offsets(&e) != c->image->text_size)
		rejit_bug(c, REJIT_NO_INSN, "the address of a table has moved the code");
}

/* Ask where the image goes. */
void rejit_locate(struct rejit_compiler *c)
{
	struct rejit_image *image = c->image;
	int error = c->options->place(c->options->data, image->size,
				      max_t(u32, IMAGE_ALIGN, c->target->branch_boundary),
				      &image->address);
	u32 i;

	if (error)
		rejit_refuse(c, error, REJIT_NO_INSN, "no space in the arena for %u bytes of code",
			     image->size);
	else if (c->tables)
		locate_tables(c);
	image->entry = image->address + c->target->entry_bias;
	for (i = 0; i < c->nr_scheduled && c->options->locate && !c->error; i++)
		if (c->schedule[i]->callback)
			c->options->locate(c->options->data, c->schedule[i]->callback,
					   image->entry + c->schedule[i]->label->offset);
}
