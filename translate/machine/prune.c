// SPDX-License-Identifier: GPL-2.0
/* Drop the instructions that selection folded into others, and count each value's uses. */
#include "translate/machine/machine.h"

static void count_inputs(struct ir_function *f, const struct rejit_insn *insn, int step)
{
	unsigned int i;

	rejit_for_each_input(i, insn)
		f->values[insn->op[i].value].uses += step;
}

static void count_phi(struct ir_function *f, const struct ir_block *b, const struct rejit_phi *phi,
		      int step)
{
	u32 i;

	for (i = 0; i < b->nr_preds; i++)
		f->values[phi->args[i]].uses += step;
}

static bool is_wanted(const struct ir_function *f, const struct rejit_insn *insn)
{
	unsigned int i;

	rejit_for_each_output(i, insn) {
		if (f->values[insn->op[i].value].uses)
			return true;
	}
	return insn->feeds_flags || insn->form->traits & REJIT_EFFECT;
}

static void prune_block(struct ir_function *f, struct ir_block *b)
{
	struct rejit_phi **link = &b->phis;
	struct rejit_insn *insn;
	bool flags_live = false;

	rejit_for_each_insn_reverse(insn, b->label) {
		insn->feeds_flags = flags_live && insn->form->traits & REJIT_WRITES_FLAGS;
		if (is_wanted(f, insn)) {
			flags_live = rejit_flags_live_before(insn, flags_live);
		} else {
			count_inputs(f, insn, -1);
			rejit_remove(insn);
		}
	}
	while (*link) {
		if (f->values[(*link)->value].uses) {
			link = &(*link)->next;
		} else {
			count_phi(f, b, *link, -1);
			*link = (*link)->next;
		}
	}
}

static void prune(struct ir_function *f)
{
	struct rejit_insn *insn;
	struct rejit_phi *phi;
	struct ir_block *b;
	u32 i;

	for (i = 0; i < f->nr_values; i++)
		f->values[i].uses = 0;
	ir_for_each_block(b, f) {
		for (phi = b->phis; phi; phi = phi->next)
			count_phi(f, b, phi, 1);
		rejit_for_each_insn(insn, b->label)
			count_inputs(f, insn, 1);
	}
	for (i = f->nr_blocks; i-- && rejit_work(f->c, 8);)
		prune_block(f, f->blocks[i]);
}

void rejit_pass_prune(struct ir_function *f)
{
	struct rejit_emitter e = { .c = f->c, .f = f };

	prune(f);
	if (!f->c->target->ops->combine || !f->c->options->optimise)
		return;
	ir_for_each_block(e.block, f) {
		if (!rejit_work(f->c, 8))
			return;
		f->c->target->ops->combine(&e, e.block->label);
	}
	prune(f);
}
