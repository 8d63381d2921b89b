// SPDX-License-Identifier: GPL-2.0
/*
 * Jump threading. Where what an edge brings to a block decides the block's branch,
 * as after an inlined lookup or call, the edge goes straight on, through a copy of
 * the block's few nodes. Every path that is left was a path before, and computes
 * the same values.
 *
 * The block's values then have two definitions, so they become variables and SSA
 * is built again. No edge is threaded through a loop's header.
 */
#include "translate/opt/opt.h"

#define MAX_VALUES	24
#define MAX_COPIED	4
#define MAX_VARIABLES	256

/**
 * struct threader - the state of the pass
 * @f: the function. A block is marked once an edge has been threaded through it,
 *	and the marks of its nodes are then their variables.
 * @block: the block at hand
 * @first: the variable of its first node
 * @values: what each of its nodes is on the edge at hand
 */
struct threader {
	struct ir_function *f;
	struct ir_block *block;
	u32 first;
	struct ir_node *values[MAX_VALUES];
};

#define for_each_value(n, b)	for (n = (b)->first; !ir_has(n, IR_ENDS); n = n->next)

/* Number the block's values, and return how many there are; 0 if it is not fit to copy. */
static u32 number_values(struct threader *t)
{
	u32 count = 0, copied = 0;
	struct ir_node *n;

	for_each_value(n, t->block) {
		if (n->op != IR_PHI && (!ir_has(n, IR_PURE) || ++copied > MAX_COPIED))
			return 0;
		if (count == MAX_VALUES)
			return 0;
		n->mark = t->first + count++;
	}
	return count;
}

static struct ir_node *on_edge(const struct threader *t, struct ir_node *n)
{
	return n->block == t->block ? t->values[n->mark - t->first] : n;
}

/* A constant if @n is one on this edge. Otherwise its own facts are the best there are. */
static struct ir_node *evaluate(const struct threader *t, struct ir_node *n)
{
	struct ir_node *a = on_edge(t, n->arg[0]), *b = on_edge(t, n->arg[n->nr_args - 1]);

	if (n->op == IR_TRUNC && a->op == IR_ZEXT && a->block != t->block)
		return a->arg[0];
	if (n->op == IR_SELECT || !ir_is_const(a) || !ir_is_const(b))
		return n;
	return ir_const(t->f, n->type, ir_evaluate(n->op, n->type, a->imm, b->imm));
}

static enum ir_truth fold_on_edge(struct threader *t, u32 slot)
{
	struct ir_node *n;
	u32 count = 0;

	for_each_value(n, t->block)
		t->values[count++] = n->op == IR_PHI ? n->arg[slot] : evaluate(t, n);
	t->f->c->work += count;
	return ir_fold_condition(n->cond, on_edge(t, n->arg[0]), on_edge(t, n->arg[1]));
}

static struct ir_node *copy_node(const struct threader *t, const struct ir_node *n)
{
	struct ir_node *args[4];
	u32 i;

	for (i = 0; i < n->nr_args; i++)
		args[i] = on_edge(t, n->arg[i]);
	return ir_clone(t->f, n, args);
}

/* Send the edge that was last folded to the block's successor @which. */
static void thread_edge(struct threader *t, u32 slot, unsigned int which)
{
	struct ir_block *b = t->block, *to = b->succ[which], *detour;
	struct ir_node *n, **value = t->values;
	struct ir_function *f = t->f;

	detour = ir_split_edge(f, b->preds[slot], ir_edge_of(b, slot));
	if (!detour)
		return;
	for_each_value(n, b) {
		if (*value == n)
			*value = copy_node(t, n);
		ir_set(f, n->mark, *value++);
	}
	ir_cut(f, detour, 0);
	ir_link(f, detour, 0, to);
	if (f->c->error)
		return;
	ir_for_each_phi(n, to)
		ir_set_arg(n, detour->slot[0], on_edge(t, n->arg[b->slot[which]]));
	b->mark = true;
}

static void thread_block(struct threader *t)
{
	u32 count = number_values(t), slot = t->block->nr_preds;
	enum ir_truth truth;
	struct ir_node *n;

	if (!count || t->first + count > MAX_VARIABLES)
		return;
	while (slot-- && rejit_work(t->f->c, 1)) {
		truth = fold_on_edge(t, slot);
		if (truth != IR_UNKNOWN)
			thread_edge(t, slot, truth == IR_FALSE);
	}
	if (!t->block->mark)
		return;
	ir_seek_end(t->f, t->block);
	for (n = t->block->first; !ir_has(n, IR_EFFECT); n = n->next)
		ir_set(t->f, n->mark, n);
	t->first += count;
}

/* Make @n read variables in place of the values that now have two definitions. */
static void read_variables(struct ir_function *f, struct ir_node *n)
{
	u32 i;

	for (i = 0; i < n->nr_args; i++) {
		struct ir_block *at = n->op == IR_PHI ? n->block->preds[i] : n->block;
		struct ir_node *arg = n->arg[i];

		if (!arg->block || !arg->block->mark || arg->block == at)
			continue;
		ir_seek(f, n->op == IR_PHI ? at->last : n);
		ir_set_arg(n, i, ir_get(f, arg->type, arg->mark));
	}
}

void rejit_pass_thread(struct ir_function *f)
{
	struct threader t = { .f = f };
	struct ir_block *b;
	struct ir_node *n;
	u32 i;

	/* A phi and the branch that it decides must be in one block. */
	ir_simplify_cfg(f, 0);
	ir_for_each_block(b, f)
		b->mark = false;
	for (i = 0; i < f->nr_blocks && rejit_work(f->c, 1); i++) {
		t.block = f->blocks[i];
		if (t.block->nr_succs == 2 && t.block->first->op == IR_PHI && !t.block->is_header)
			thread_block(&t);
	}
	if (!t.first)
		return;
	ir_for_each_block(b, f)
		for (n = b->first; n && rejit_work(f->c, 1); n = n->next)
			read_variables(f, n);
	rejit_pass_ssa(f);
}
