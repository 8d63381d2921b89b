// SPDX-License-Identifier: GPL-2.0
/*
 * The shape of the flow graph: empty blocks are bypassed, chains of blocks are
 * joined, and a branch round a little arithmetic becomes selects. Only pure
 * operations that cannot trap are ever run ahead of their branch.
 */
#include "translate/passes.h"

/* No block with more nodes becomes part of a select. */
#define MAX_ARM	16

static bool is_empty(const struct ir_block *b)
{
	return b->first->op == IR_JUMP;
}

/* Whether the edge may lead straight to where its empty target does. */
static bool can_bypass(const struct ir_block *b)
{
	if (!is_empty(b) || b->is_header || b->cold > b->succ[0]->cold)
		return false;
	/* Edges that bring the same values had best go on sharing the moves. */
	return b->nr_preds == 1 || !ir_next_phi(b->succ[0]->first);
}

static void bypass_empty_blocks(struct ir_function *f, struct ir_block *b, unsigned int which)
{
	struct ir_node *phi;

	while (can_bypass(b->succ[which]) && rejit_work(f->c, 1)) {
		struct ir_block *via = b->succ[which], *to = via->succ[0];

		ir_cut(f, b, which);
		ir_link(f, b, which, to);
		if (f->c->error)
			return;
		ir_for_each_phi(phi, to)
			ir_set_arg(phi, b->slot[which], phi->arg[via->slot[0]]);
		if (!via->nr_preds)
			ir_cut(f, via, --via->nr_succs);
	}
}

static bool is_within(const struct ir_block *b, u32 limit)
{
	const struct ir_node *n;

	for (n = b->first; n && limit; n = n->next)
		limit--;
	return !n;
}

/* Append the blocks of up to @limit nodes that follow @b, while nothing else leads there. */
static void join_chain(struct ir_function *f, struct ir_block *b, u32 limit)
{
	while (b->nr_succs == 1 && b->succ[0]->nr_preds == 1 && b->succ[0] != b &&
	       is_within(b->succ[0], limit) && rejit_work(f->c, 1)) {
		struct ir_block *next = b->succ[0];
		struct ir_node *phi;

		ir_for_each_phi(phi, next)
			ir_replace(phi, phi->arg[0]);
		ir_delete(f, b->last);
		ir_seek_end(f, b);
		while (next->first && rejit_work(f->c, 1))
			ir_move(f, next->first);
		ir_take_successors(f, b, next);
		b->cold |= next->cold;
		next->nr_preds = 0;
	}
}

/**
 * struct arm - one way from a branch to where the ways meet
 * @block: the block on the way, or NULL if the edge leads straight there
 * @join: where they meet
 * @slot: this way's index among the predecessors of @join
 */
struct arm {
	struct ir_block *block;
	struct ir_block *join;
	u32 slot;
};

static struct arm find_arm(const struct ir_block *b, unsigned int which)
{
	struct ir_block *next = b->succ[which];

	if (next->nr_preds == 1 && next->nr_succs == 1 && !next->cold)
		return (struct arm){ next, next->succ[0], next->slot[0] };
	return (struct arm){ NULL, next, b->slot[which] };
}

static unsigned int words_of(const struct ir_function *f, const struct ir_node *n)
{
	return n->type > f->word ? 2 : 1;
}

/* Take the cost of running an arm's nodes in any case from @budget. */
static int charge_arm(const struct ir_function *f, const struct arm *arm, int budget)
{
	const struct ir_node *n;

	if (!arm->block)
		return budget;
	for (n = arm->block->first; n->op != IR_JUMP && budget >= 0; n = n->next) {
		if (n->op == IR_COPY || n->op == IR_TRUNC || n->op == IR_ZEXT)
			continue;
		if (!ir_has(n, IR_PURE) || ir_divides(n))
			return -1;
		budget -= words_of(f, n) * (n->op == IR_SELECT ? 2 : 1);
	}
	return budget;
}

static bool differs(const struct ir_node *phi, const struct arm *arms)
{
	return ir_resolve(phi->arg[arms[0].slot]) != ir_resolve(phi->arg[arms[1].slot]);
}

static bool is_worth_selecting(const struct ir_function *f, const struct arm *arms, int budget)
{
	struct ir_node *phi;

	budget = charge_arm(f, &arms[1], charge_arm(f, &arms[0], budget));
	ir_for_each_phi(phi, arms[0].join)
		budget -= differs(phi, arms) ? words_of(f, phi) : 0;
	return budget >= 0;
}

static void speculate(struct ir_function *f, const struct arm *arm)
{
	while (arm->block && !is_empty(arm->block) && rejit_work(f->c, 1))
		ir_move(f, arm->block->first);
}

/* With a budget of nothing, this still removes a branch that makes no difference. */
static void convert_branch(struct ir_function *f, struct ir_block *b, int budget)
{
	struct arm arms[] = { find_arm(b, 0), find_arm(b, 1) };
	struct ir_node *branch = b->last, *phi;

	if (arms[0].join != arms[1].join || !is_worth_selecting(f, arms, budget))
		return;
	ir_seek(f, branch);
	speculate(f, &arms[0]);
	speculate(f, &arms[1]);
	ir_for_each_phi(phi, arms[0].join)
		if (differs(phi, arms))
			ir_set_arg(phi, arms[0].slot,
				   ir_select(f, branch->cond, branch->arg[0], branch->arg[1],
					     phi->arg[arms[0].slot], phi->arg[arms[1].slot]));
	ir_keep_successor(f, b, 0);
	if (arms[1].block)
		ir_cut(f, arms[1].block, --arms[1].block->nr_succs);
	join_chain(f, b, MAX_ARM);
}

static bool is_truth_value(const struct ir_node *n)
{
	return n->op == IR_SELECT && n->uses == 1 && n->bits == 1 && ir_is_const(n->arg[2]) &&
	       ir_is_const(n->arg[3]);
}

/*
 * Clang may work out "a || b" as two truth values and one test of both. Two tests
 * are cheaper, and the simplifier then makes them test what the selects did.
 */
static void split_test(struct ir_function *f, struct ir_block *b)
{
	struct ir_node *branch = b->last, *both = branch->arg[0], *zero = branch->arg[1], *phi;
	unsigned int settled = (both->op == IR_OR) == (branch->cond == REJIT_EQ);
	struct ir_block *second, *to = b->succ[settled];

	if (branch->cond > REJIT_NE || !ir_is(zero, 0) || both->uses != 1 ||
	    (both->op != IR_OR && both->op != IR_AND) ||
	    !is_truth_value(ir_resolve(both->arg[0])) || !is_truth_value(ir_resolve(both->arg[1])))
		return;
	second = ir_split_block(f, branch);
	if (!second)
		return;
	ir_branch(f, branch->cond, both->arg[0], zero, settled ? second : to,
		  settled ? to : second);
	if (f->c->error)
		return;
	ir_set_arg(branch, 0, both->arg[1]);
	ir_for_each_phi(phi, to)
		ir_set_arg(phi, b->slot[settled], phi->arg[second->slot[settled]]);
}

static bool is_live(const struct ir_function *f, const struct ir_block *b)
{
	return b->nr_preds || b == f->entry;
}

static void reshape(struct ir_function *f, int budget)
{
	struct ir_block *b;
	unsigned int which;
	u32 i;

	/* Forwards, so that each node moves once. */
	ir_for_each_block(b, f) {
		if (!is_live(f, b))
			continue;
		join_chain(f, b, U32_MAX);
		for (which = 0; which < b->nr_succs; which++)
			bypass_empty_blocks(f, b, which);
	}
	/* Backwards, so that an inner branch goes before the one round it. */
	for (i = f->nr_blocks; i-- && rejit_work(f->c, 1);) {
		b = f->blocks[i];
		if (is_live(f, b) && b->nr_succs == 2)
			convert_branch(f, b, budget);
	}
	ir_for_each_block(b, f)
		if (is_live(f, b))
			join_chain(f, b, U32_MAX);
	if (f->reshaped)
		ir_sweep(f);
}

void ir_straighten(struct ir_function *f)
{
	reshape(f, 0);
}

/* The first select takes the place of the branch, and so is free. */
void ir_convert_branches(struct ir_function *f)
{
	const struct rejit_abilities *can = &f->c->target->can;
	struct ir_block *b;

	reshape(f, rejit_has(f->c, can->select) ? can->speculate + 1 : 0);
	ir_for_each_block(b, f)
		if (b->nr_succs == 2 && rejit_work(f->c, 1))
			split_test(f, b);
}
