// SPDX-License-Identifier: GPL-2.0
/*
 * Dead code elimination, by mark and sweep: a node lives if an effect depends on it.
 * Most passes end with this, since it also brings the order and the counts of uses up to date.
 */
#include "translate/ir/ir.h"

/* Mark all that @root depends on, and count each use. Returns how many were marked. */
static u32 mark_from(struct ir_node *root, struct ir_node **stack)
{
	u32 depth = 0, marked = 0, i;

	root->live = true;
	root->uses = 0;
	stack[depth++] = root;
	while (depth) {
		struct ir_node *n = stack[--depth];

		for (i = 0; i < n->nr_args; i++) {
			struct ir_node *arg = ir_resolve(n->arg[i]);

			n->arg[i] = arg;
			if (arg->block && !arg->live) {
				arg->live = true;
				arg->uses = 0;
				stack[depth++] = arg;
			}
			arg->uses++;
		}
		marked++;
	}
	return marked;
}

static void free_unmarked(struct ir_function *f)
{
	struct ir_block *b;
	struct ir_node *n;

	ir_for_each_block(b, f) {
		ir_for_each_node(n, b) {
			if (!n->live)
				ir_free_node(f, n, &f->free_nodes);
			n->live = false;
		}
	}
	while (f->deleted_nodes) {
		n = f->deleted_nodes;
		f->deleted_nodes = n->prev;
		n->prev = f->free_nodes;
		f->free_nodes = n;
	}
}

void rejit_pass_sweep(struct ir_function *f)
{
	struct ir_node **stack, *n;
	struct ir_block *b;
	u32 i;

	ir_order(f);
	stack = rejit_new(f->c, PASS, struct ir_node *, f->nr_nodes);
	if (f->c->error)
		return;

	for (i = 0; i < BIT(f->leaf_hash_bits); i++)
		for (n = f->leaves[i]; n; n = n->next)
			n->uses = 0;
	ir_for_each_block(b, f)
		ir_for_each_node(n, b)
			if (ir_has(n, IR_EFFECT) && !n->live)
				rejit_work(f->c, mark_from(n, stack));
	free_unmarked(f);
	ir_seek_end(f, f->entry);
}
