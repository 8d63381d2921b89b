// SPDX-License-Identifier: GPL-2.0
/* The order of blocks, their loops and their dominators. */
#include "translate/ir/ir.h"

/* Whether the edge had best lead far down the order, as far as the last run could tell. */
static bool leads_away(const struct ir_block *from, const struct ir_block *to)
{
	return to->cold || (from->loop && to->loop != from->loop && to->outer != from->loop);
}

/* What the search enters first comes last in the order. */
static struct ir_block *next_to_search(struct ir_block *b)
{
	bool reversed = b->nr_succs == 2 && leads_away(b, b->succ[1]) && !leads_away(b, b->succ[0]);

	return b->succ[b->index++ ^ reversed];
}

/*
 * List the reachable blocks in reverse postorder, and return their number. While a
 * block is being searched, @idom leads back and @index counts its successors.
 */
static u32 search(struct ir_function *f)
{
	struct ir_block *b = f->entry, *list = NULL, *succ;
	u32 count = 0;

	b->visit = ++f->visit;
	b->index = 0;
	b->idom = NULL;
	while (b) {
		if (b->index == b->nr_succs) {
			b->next = list;
			list = b;
			count++;
			b = b->idom;
			continue;
		}
		succ = next_to_search(b);
		if (succ->visit != f->visit) {
			succ->visit = f->visit;
			succ->index = 0;
			succ->idom = b;
			b = succ;
		}
	}
	return count;
}

static void cut_unreachable_preds(struct ir_function *f, struct ir_block *b)
{
	u32 i = b->nr_preds;

	while (i--)
		if (b->preds[i]->visit != f->visit)
			ir_cut(f, b->preds[i], ir_edge_of(b, i));
}

static bool number_blocks(struct ir_function *f, u32 count)
{
	struct ir_block *b;

	if (count > f->max_blocks) {
		f->max_blocks = count + count / 2;
		f->blocks = rejit_new(f->c, FUNCTION, struct ir_block *, f->max_blocks);
	}
	f->nr_blocks = 0;
	if (!rejit_work(f->c, 4 * count))
		return false;
	ir_for_each_block(b, f) {
		cut_unreachable_preds(f, b);
		b->index = f->nr_blocks++;
		b->loop = NULL;
		b->outer = NULL;
		b->is_header = false;
		f->blocks[b->index] = b;
	}
	return true;
}

/* Add @b, or the outermost loop so far that holds it, to @header's loop and to @pending. */
static void join_loop(struct ir_function *f, struct ir_block *header, struct ir_block *b,
		      struct ir_block **pending)
{
	if (b->index < header->index)
		return;
	if (b->loop) {
		for (b = b->loop; b->outer; b = b->outer)
			f->c->work++;
		if (b == header)
			return;
		b->outer = header;
	} else {
		b->loop = header;
	}
	b->skip = *pending;
	*pending = b;
}

/* Inner loops must have been found. @skip links the blocks whose predecessors are to be seen. */
static void find_loop(struct ir_function *f, struct ir_block *header)
{
	struct ir_block *pending = NULL, *b;
	u32 i;

	for (i = 0; i < header->nr_preds; i++) {
		if (header->preds[i]->index < header->index)
			continue;
		header->is_header = true;
		header->loop = header;
		f->has_loops = true;
		join_loop(f, header, header->preds[i], &pending);
	}
	while (pending && rejit_work(f->c, 1)) {
		b = pending;
		pending = b->skip;
		for (i = 0; i < b->nr_preds; i++)
			join_loop(f, header, b->preds[i], &pending);
	}
}

static struct ir_block *dominator_of_earlier_preds(const struct ir_block *b)
{
	struct ir_block *idom = NULL;
	u32 i;

	for (i = 0; i < b->nr_preds; i++)
		if (b->preds[i]->index < b->index)
			idom = idom ? ir_common_dominator(idom, b->preds[i]) : b->preds[i];
	return idom;
}

/* An edge back to a dominator changes no dominance, so without any others one pass is exact. */
static void find_dominators(struct ir_function *f)
{
	struct ir_block *b;
	u32 i;

	f->irreducible = false;
	ir_for_each_block(b, f) {
		ir_set_dominator(b, dominator_of_earlier_preds(b));
		for (i = 0; i < b->nr_succs; i++)
			if (b->succ[i]->index <= b->index && !ir_dominates(b->succ[i], b))
				f->irreducible = true;
	}
	if (!f->irreducible)
		return;
	for (b = f->entry->next; b; b = b->next)
		ir_set_dominator(b, b->nr_preds == 1 ? b->preds[0] : f->entry);
}

/* If the edges have changed, drop the unreachable blocks and work out all that follows. */
void ir_order(struct ir_function *f)
{
	u32 i;

	if (f->c->error || !f->reshaped || !number_blocks(f, search(f)))
		return;
	f->has_loops = false;
	for (i = f->nr_blocks; i--;)
		find_loop(f, f->blocks[i]);
	find_dominators(f);
	ir_estimate(f);
	f->reshaped = false;
}
