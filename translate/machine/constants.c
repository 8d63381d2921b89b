// SPDX-License-Identifier: GPL-2.0
/*
 * Give each constant that a loop reads a register before the loop. If there is
 * none to spare, the allocator undoes this. A block's mark counts what it has taken.
 */
#include "translate/machine/machine.h"

/* Any more in one block could get no register, and each is live throughout its loop. */
#define MAX_HOISTED	32

/* A constant's latest copy. */
struct copy {
	struct ir_block *block;
	u32 value;
};

static void hoist_inputs(struct rejit_emitter *e, struct rejit_insn *insn, struct copy *copies)
{
	unsigned int i;

	rejit_for_each_input(i, insn) {
		u32 constant = insn->op[i].value;
		struct copy *copy;

		/* An operand that must be moved into place may as well be made there. */
		if (e->f->values[constant].kind == REJIT_COMPUTED ||
		    insn->form->operands[i].tie == REJIT_SAME ||
		    rejit_fixed_register(insn->form, i))
			continue;
		copy = &copies[constant];
		if (copy->block != e->block) {
			if (e->block->mark == MAX_HOISTED)
				continue;
			e->block->mark++;
			copy->block = e->block;
			copy->value = rejit_define_form(e, &rejit_copy_form, REJIT_ARGS(constant));
			e->f->values[constant].uses++;
		}
		insn->op[i].value = copy->value;
		e->f->values[copy->value].uses++;
	}
}

void rejit_pass_constants(struct ir_function *f)
{
	struct rejit_emitter e = { .c = f->c, .f = f };
	struct rejit_insn *insn;
	struct copy *copies;
	struct ir_block *b;

	/* In an irreducible graph only the entry is known to precede a loop: too far away. */
	if (!f->has_loops || f->irreducible)
		return;
	copies = rejit_new(f->c, PASS, struct copy, f->nr_values);
	ir_for_each_block(b, f) {
		if (!rejit_work(f->c, 4))
			return;
		b->mark = 0;
		if (!b->loop || b->cold)
			continue;
		e.block = b->loop->idom;
		if (e.block->frequency >= b->frequency || !ir_dominates(e.block, b))
			continue;
		e.at = rejit_ending(e.block);
		rejit_for_each_insn(insn, b->label) {
			e.origin = insn->origin;
			hoist_inputs(&e, insn, copies);
		}
	}
}
