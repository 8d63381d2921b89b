// SPDX-License-Identifier: GPL-2.0
/*
 * Loop-invariant code motion. Only pure nodes move, and never a division, so nothing
 * that can fault or trap runs where it did not before.
 */
#include "translate/opt/opt.h"

static bool is_available(const struct ir_node *n, const struct ir_block *b)
{
	u32 i;

	for (i = 0; i < n->nr_args; i++)
		if (n->arg[i]->block && !ir_dominates(n->arg[i]->block, b))
			return false;
	return true;
}

/* The block ahead of as many loops round @n as it can leave with profit. */
static struct ir_block *highest_place(struct ir_function *f, const struct ir_node *n)
{
	struct ir_block *place = n->block;

	while (place->loop && rejit_work(f->c, 1)) {
		struct ir_block *above = place->loop->idom;

		if (above->frequency > place->frequency / 2 || !is_available(n, above) ||
		    !ir_dominates(above, place))
			break;
		place = above;
	}
	return place;
}

/*
 * A block's mark counts the values that it has taken from loops. A node that is the
 * only user of one of the block's own takes that one's register, and is free.
 */
static bool take_register_in(struct ir_block *place, const struct ir_node *n)
{
	u32 i;

	for (i = 0; i < n->nr_args; i++)
		if (n->arg[i]->block == place && n->arg[i]->uses == 1)
			return true;
	if (place->mark == REJIT_MAX_HOISTED)
		return false;
	place->mark++;
	return true;
}

void rejit_pass_hoist(struct ir_function *f)
{
	struct ir_block *b, *place;
	struct ir_node *n, *next;

	if (!ir_can_hoist(f))
		return;
	ir_for_each_block(b, f) {
		b->mark = 0;
		for (n = b->loop ? b->first : NULL; n; n = next) {
			next = n->next;
			if (!ir_has(n, IR_PURE) || ir_has(n, IR_DIVIDES))
				continue;
			place = highest_place(f, n);
			ir_seek_end(f, place);
			if (place != b && take_register_in(place, n))
				ir_move(f, n);
		}
	}
}
