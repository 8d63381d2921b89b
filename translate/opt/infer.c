// SPDX-License-Identifier: GPL-2.0
/*
 * Facts for the values that go round loops.
 *
 * A header's phi is first assumed to be no more than what enters the loop. The
 * assumption is widened until all that comes back round fits it. No branch is
 * consulted, so a counter is bounded only by its width or by a mask.
 */
#include "translate/opt/opt.h"

enum round {
	ENTERING,	/* only the edges into the loop count */
	JOINING,	/* what comes back is added */
	WIDENING,	/* what still grows gets all of 32 bits, or of 64 */
	GIVING_UP = WIDENING + 3,
};

static void assume_entry(struct ir_node *phi)
{
	const struct ir_block *b = phi->block;
	u64 bits = 0, bound = 0;
	u32 i;

	for (i = 0; i < phi->nr_args; i++) {
		if (b->preds[i]->index < b->index) {
			bits |= phi->arg[i]->bits;
			bound = max(bound, phi->arg[i]->max);
		}
	}
	ir_bound(phi, bits, bound);
}

/* Returns whether the assumption had to change. */
static bool revise(struct ir_function *f, struct ir_node *phi, enum round round)
{
	u64 bits = phi->bits, bound = phi->max;

	if (round == ENTERING) {
		assume_entry(phi);
		return true;
	}
	if (round == GIVING_UP) {
		ir_bound(phi, U64_MAX, U64_MAX);
		return false;
	}
	ir_deduce(f, phi);
	ir_bound(phi, phi->bits | bits, max(phi->max, bound));
	if (phi->bits == bits && phi->max == bound)
		return false;
	if (round >= WIDENING)
		ir_bound(phi, phi->bits | -phi->bits, ir_fits_u32(phi) ? U32_MAX : U64_MAX);
	return true;
}

static bool infer_block(struct ir_function *f, struct ir_block *b, enum round round)
{
	bool changed = false;
	struct ir_node *n;

	ir_for_each_node(n, b) {
		if (n->op == IR_PHI && b->is_header)
			changed |= revise(f, n, round);
		else if (n->op == IR_PHI || ir_has(n, IR_PURE))
			ir_deduce(f, n);
		f->c->work++;
	}
	return changed;
}

void rejit_pass_infer(struct ir_function *f)
{
	bool changed = f->has_loops;
	struct ir_block *b;
	enum round round;

	for (round = ENTERING; changed && rejit_work(f->c, 1); round++) {
		changed = false;
		ir_for_each_block(b, f)
			if (b->loop)
				changed |= infer_block(f, b, round);
	}
}
