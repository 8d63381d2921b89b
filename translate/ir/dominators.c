// SPDX-License-Identifier: GPL-2.0
/*
 * Questions about the dominator tree. Each block has a second, longer link up the tree,
 * so that a climb takes logarithmic time and new blocks need no renumbering.
 */
#include "translate/ir/ir.h"

/* The skips follow the skew binary numbers, as in Myers's random-access stack. */
void ir_set_dominator(struct ir_block *b, struct ir_block *idom)
{
	b->idom = idom;
	if (!idom) {
		b->depth = 0;
		b->skip = b;
		return;
	}
	b->depth = idom->depth + 1;
	b->skip = idom;
	if (idom->depth - idom->skip->depth == idom->skip->depth - idom->skip->skip->depth)
		b->skip = idom->skip->skip;
}

/* One step from @b towards its ancestor at @depth. */
static struct ir_block *climb(const struct ir_block *b, u32 depth)
{
	return b->skip->depth >= depth ? b->skip : b->idom;
}

/* In an irreducible graph this may miss a dominator, but it never invents one. */
bool ir_dominates(const struct ir_block *a, const struct ir_block *b)
{
	while (b->depth > a->depth)
		b = climb(b, a->depth);
	return a == b;
}

struct ir_block *ir_common_dominator(struct ir_block *a, struct ir_block *b)
{
	if (a->depth > b->depth)
		swap(a, b);
	while (b->depth > a->depth)
		b = climb(b, a->depth);
	while (a != b) {
		bool far = a->skip != b->skip;

		a = far ? a->skip : a->idom;
		b = far ? b->skip : b->idom;
	}
	return a;
}
