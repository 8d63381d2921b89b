// SPDX-License-Identifier: GPL-2.0
/*
 * Make the final code smaller. The back end combines neighbours before the scheduler parts them.
 * Afterwards each instruction gets the shortest encoding that its registers and the flags allow.
 */
#include "translate/emit/emit.h"

void rejit_pass_peephole(struct ir_function *f)
{
	if (f->c->target->ops->peephole)
		f->c->target->ops->peephole(&(struct rejit_emitter){ f->c, f }, f->subprog->label);
}

static bool try_form(struct rejit_insn *insn, const struct rejit_form *form)
{
	if (rejit_operands_fit(form, insn->op))
		return true;
	if (!(form->traits & REJIT_COMMUTES))
		return false;
	swap(insn->op[1], insn->op[2]);
	if (rejit_operands_fit(form, insn->op))
		return true;
	swap(insn->op[1], insn->op[2]);
	return false;
}

static void shorten(struct rejit_compiler *c, struct rejit_insn *insn, bool flags_live)
{
	const struct rejit_form *form;

	for (form = insn->form->shorter; form; form = form->shorter) {
		if (flags_live && (form->traits ^ insn->form->traits) & REJIT_WRITES_FLAGS)
			continue;
		if (form->format->size < rejit_size_of(insn) && rejit_has(c, form->needs) &&
		    try_form(insn, form))
			insn->form = form;
	}
}

void rejit_pass_shorten(struct ir_function *f)
{
	struct rejit_insn *insn;
	bool flags_live = false;

	rejit_for_each_insn_reverse(insn, f->subprog->label) {
		if (!rejit_work(f->c, 2))
			return;
		shorten(f->c, insn, flags_live);
		flags_live = rejit_flags_live_before(insn, flags_live);
	}
}
