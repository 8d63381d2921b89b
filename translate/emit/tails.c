// SPDX-License-Identifier: GPL-2.0
/*
 * Tidy the flow graph after allocation: branch past empty blocks, and let edges
 * that need the same moves share them. Lists of predecessors are stale afterwards.
 */
#include "translate/emit/emit.h"

/* How many different short predecessors of one block are remembered. */
#define NR_CANDIDATES	8
#define SHORT_BLOCK	4

static bool is_plain_move(const struct rejit_insn *insn)
{
	return insn->form == &rejit_move_form || insn->form == &rejit_make_form;
}

static bool has_only_moves(const struct ir_block *b)
{
	const struct rejit_insn *insn;
	unsigned int count = 0;

	rejit_for_each_insn(insn, b->label) {
		if (!is_plain_move(insn) || ++count > SHORT_BLOCK)
			return false;
	}
	return true;
}

static bool same_moves(const struct ir_block *a, const struct ir_block *b)
{
	const struct rejit_insn *x = a->label->next, *y = b->label->next;

	while (x != a->label && x->form == y->form && x->op[0].imm == y->op[0].imm &&
	       x->op[1].imm == y->op[1].imm) {
		x = x->next;
		y = y->next;
	}
	return x == a->label && y == b->label;
}

static bool is_empty(const struct ir_block *b)
{
	return b->nr_succs == 1 && b->label->next == b->label;
}

/* A duplicate becomes an empty block that leads to its twin. */
static void share_moves(struct ir_block *merge)
{
	struct ir_block *candidates[NR_CANDIDATES];
	u32 i, j, count = 0;

	for (i = 0; i < merge->nr_preds; i++) {
		struct ir_block *b = merge->preds[i];

		if (b == merge || is_empty(b) || !has_only_moves(b))
			continue;
		for (j = 0; j < count && !same_moves(b, candidates[j]); j++)
			;
		if (j < count) {
			b->label->next = b->label;
			b->label->prev = b->label;
			b->succ[0] = candidates[j];
			candidates[j]->frequency += b->frequency;
			candidates[j]->cold &= b->cold;
		} else if (count < NR_CANDIDATES) {
			candidates[count++] = b;
		}
	}
}

/* The bound is for a loop of empty blocks. */
static struct ir_block *destination(struct ir_block *b)
{
	unsigned int steps;

	for (steps = 0; steps < 8 && is_empty(b); steps++)
		b = b->succ[0];
	return b;
}

static void redirect(struct ir_block *b, unsigned int which)
{
	struct rejit_insn *branch = b->label->prev;

	b->succ[which] = destination(b->succ[which]);
	if (b->nr_succs == 2 && !which)
		branch->op[rejit_find_role(branch->form, REJIT_LABEL)].label = b->succ[0]->label;
}

void rejit_pass_tails(struct ir_function *f)
{
	struct ir_block *b;
	u32 i;

	ir_for_each_block(b, f) {
		if (b->nr_preds > 1 && rejit_work(f->c, b->nr_preds))
			share_moves(b);
	}
	for (i = f->nr_blocks; i--;) {
		unsigned int which;

		for (which = 0; which < f->blocks[i]->nr_succs; which++)
			redirect(f->blocks[i], which);
	}
}
