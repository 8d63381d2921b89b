// SPDX-License-Identifier: GPL-2.0
/*
 * Code sinking: a pure node moves down towards its users, off the paths that do not need
 * it, but never into a loop. It stays above each user, and has no effect to reorder.
 * The per-CPU offset, which no run of a program sees change, moves up out of a loop.
 */
#include "translate/opt/opt.h"

/**
 * struct sinking - what is known of one node; its mark is its number in program order
 * @anchor: a node that stays where it is, and comes no later than any user
 * @front: for an anchor, the first of the nodes that have sunk to just before it
 */
struct sinking {
	struct ir_node *anchor;
	struct ir_node *front;
};

/* The value @n is needed by the time of @anchor. */
static void need(struct sinking *nodes, const struct ir_node *n, struct ir_node *anchor)
{
	struct ir_node **known;
	struct ir_block *common;

	if (!ir_has(n, IR_PURE))
		return;
	known = &nodes[n->mark].anchor;
	if (!*known || (*known)->block == anchor->block) {
		if (!*known || anchor->mark < (*known)->mark)
			*known = anchor;
		return;
	}
	common = ir_common_dominator((*known)->block, anchor->block);
	if (common != (*known)->block)
		*known = common == anchor->block ? anchor : common->last;
}

/* With two arguments to keep in place of one result, a node that sinks takes a register. */
static bool sinks_freely(const struct ir_node *n)
{
	const struct ir_node *kept = NULL;
	u32 i;

	for (i = 0; i < n->nr_args; i++) {
		if (!n->arg[i]->block || n->arg[i] == kept)
			continue;
		if (kept)
			return false;
		kept = n->arg[i];
	}
	return true;
}

/* Where @n had best go, given the latest place that it could: an anchor, or itself. */
static struct ir_node *choose_anchor(struct ir_node *n, struct ir_node *anchor)
{
	struct ir_block *b = n->block;

	while (anchor->block->loop && anchor->block->loop->index > b->index)
		anchor = anchor->block->loop->idom->last;
	if (!ir_dominates(b, anchor->block))
		return n;
	return sinks_freely(n) || anchor->block->frequency <= b->frequency / 2 ? anchor : n;
}

static void sink_node(struct ir_function *f, struct sinking *nodes, struct ir_node *n)
{
	struct ir_node *anchor = nodes[n->mark].anchor;
	u32 i;

	anchor = anchor ? choose_anchor(n, anchor) : n;
	if (anchor != n) {
		ir_seek(f, nodes[anchor->mark].front ?: anchor);
		ir_move(f, n);
		nodes[anchor->mark].front = n;
	}
	for (i = 0; i < n->nr_args; i++)
		need(nodes, n->arg[i], anchor);
}

/* Whether the latch steps @phi, and then tests the value from before the step. */
static bool tests_before_step(const struct ir_node *phi, u32 slot)
{
	const struct ir_node *step = phi->arg[slot], *end = phi->block->preds[slot]->last;

	return end->op == IR_BRANCH && end->arg[0] == phi && ir_is_imm(step, IR_ADD) &&
	       step->arg[0] == phi && step->uses == 1;
}

/* Such a step needs a second register and a copy, unless it can sink on to the edge. */
static void split_latch_edges(struct ir_function *f, struct ir_block *header)
{
	struct ir_node *phi;
	u32 i;

	ir_for_each_phi(phi, header)
		for (i = 0; i < phi->nr_args; i++)
			if (tests_before_step(phi, i))
				ir_split_edge(f, header->preds[i], ir_edge_of(header, i));
}

static void hoist_percpu_offset(struct ir_function *f, struct ir_block *b)
{
	struct ir_node *n, *next;

	if (!b->loop || !b->loop->repeats || b->loop->idom->frequency >= b->frequency)
		return;
	for (n = b->first; n; n = next) {
		next = n->next;
		if (n->op != IR_PERCPU_OFFSET || !ir_dominates(b->loop->idom, b))
			continue;
		ir_seek(f, b->loop->idom->last);
		ir_move(f, n);
	}
}

void rejit_pass_sink(struct ir_function *f)
{
	struct ir_node *n, *prev;
	struct sinking *nodes;
	struct ir_block *b;
	u32 count = 0, i;

	ir_for_each_block(b, f)
		if (b->is_header)
			split_latch_edges(f, b);
	ir_order(f);
	ir_for_each_block(b, f)
		hoist_percpu_offset(f, b);
	nodes = rejit_new(f->c, PASS, struct sinking, f->nr_nodes);
	if (f->c->error)
		return;
	ir_for_each_block(b, f)
		ir_for_each_node(n, b)
			n->mark = count++;
	ir_for_each_block(b, f)
		ir_for_each_phi(n, b)
			for (i = 0; i < n->nr_args; i++)
				need(nodes, n->arg[i], b->preds[i]->last);

	for (i = f->nr_blocks; i--;) {
		for (n = f->blocks[i]->last; n && n->op != IR_PHI; n = prev) {
			if (!rejit_work(f->c, 1))
				return;
			prev = n->prev;
			sink_node(f, nodes, n);
		}
	}
}
