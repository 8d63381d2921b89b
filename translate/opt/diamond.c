// SPDX-License-Identifier: GPL-2.0
/*
 * Turn a branch whose two ways meet again at once into selects. Only pure operations
 * that cannot trap are ever run ahead of their branch, so every access stays behind its branch.
 */
#include "translate/opt/opt.h"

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
		if (!ir_has(n, IR_PURE) || ir_has(n, IR_DIVIDES))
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
	while (arm->block && arm->block->first->op != IR_JUMP && rejit_work(f->c, 1))
		ir_move(f, arm->block->first);
}

/* With a budget of nothing, this still removes a branch that makes no difference. */
bool ir_flatten_diamond(struct ir_function *f, struct ir_block *b, int budget)
{
	struct arm arms[] = { find_arm(b, 0), find_arm(b, 1) };
	struct ir_node *branch = b->last, *phi;

	if (arms[0].join != arms[1].join || !is_worth_selecting(f, arms, budget))
		return false;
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
	return true;
}
