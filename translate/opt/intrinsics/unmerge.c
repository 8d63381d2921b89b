// SPDX-License-Identifier: GPL-2.0
/*
 * Clang makes one call of lookups in different maps, if only a jump parts them from it. Then
 * neither map is known. So the start of such a block, as far as the call, goes back on to each
 * edge that leads to it. Every path does what it did, in the same order.
 */
#include "translate/opt/intrinsics/intrinsics.h"

#define MAX_EDGES	4
#define MAX_NODES	12

/* The mark of each of the @nodes is its index. @copies is by edge, and then by that index. */
struct prelude {
	struct ir_block *block;
	struct ir_node *nodes[MAX_NODES];
	struct ir_node *copies[MAX_EDGES][MAX_NODES];
	u32 count;
};

static bool chooses_map(const struct ir_function *f, const struct ir_node *call)
{
	struct ir_node *phi;
	u32 i;

	if (!ir_is_lookup(call))
		return false;
	phi = ir_call_argument(f, call, 0);
	if (phi->op == IR_TRUNC)
		phi = ir_resolve(phi->arg[0]);
	if (phi->op != IR_PHI || phi->block != call->block)
		return false;
	for (i = 0; i < phi->nr_args; i++)
		if (!ir_map_of(f, ir_resolve(phi->arg[i])))
			return false;
	return true;
}

static bool find_prelude(const struct ir_function *f, struct prelude *p)
{
	struct ir_node *n;

	p->count = 0;
	for (n = p->block->first; p->count < MAX_NODES; n = n->next) {
		if (n->op == IR_PHI || n->op == IR_COPY)
			continue;
		n->mark = p->count;
		p->nodes[p->count++] = n;
		if (n->op == IR_CALL)
			return chooses_map(f, n);
		if (n->op != IR_LOAD && n->op != IR_STORE && !ir_has(n, IR_PURE))
			break;
	}
	return false;
}

static struct ir_node *copy_node(struct ir_function *f, const struct prelude *p, u32 slot,
				 const struct ir_node *n)
{
	struct ir_node *args[2 * REJIT_MAX_ARGS];
	u32 i;

	f->origin = n->origin;
	for (i = 0; i < n->nr_args; i++) {
		args[i] = ir_resolve(n->arg[i]);
		if (args[i]->block == p->block)
			args[i] = args[i]->op == IR_PHI ? args[i]->arg[slot] :
							  p->copies[slot][args[i]->mark];
	}
	if (ir_has(n, IR_PURE) && n->nr_args <= 2)
		return n->nr_args == 1 ? ir_unary(f, n->op, args[0]) :
					 ir_binary(f, n->op, args[0], args[1]);
	return ir_clone(f, n, args);
}

static void move_to_edges(struct ir_function *f, struct prelude *p)
{
	struct ir_block *b = p->block;
	struct ir_node *phi;
	u32 slot, i;

	for (slot = 0; slot < b->nr_preds; slot++) {
		if (!ir_split_edge(f, b->preds[slot], ir_edge_of(b, slot)))
			return;
		for (i = 0; i < p->count; i++)
			p->copies[slot][i] = copy_node(f, p, slot, p->nodes[i]);
	}
	for (i = 0; i < p->count && !f->c->error; i++) {
		if (p->nodes[i]->type == IR_VOID) {
			ir_delete(f, p->nodes[i]);
			continue;
		}
		phi = ir_phi(f, b, p->nodes[i]->type);
		for (slot = 0; slot < b->nr_preds; slot++)
			ir_set_arg(phi, slot, p->copies[slot][i]);
		ir_replace(p->nodes[i], phi);
	}
}

void ir_unmerge_lookups(struct ir_function *f)
{
	struct prelude *p = rejit_new(f->c, PASS, struct prelude, 1);
	u32 i;

	ir_order(f);
	for (i = 0; i < f->nr_blocks && rejit_work(f->c, 2); i++) {
		p->block = f->blocks[i];
		if (p->block->nr_preds > 1 && p->block->nr_preds <= MAX_EDGES &&
		    !p->block->is_header && find_prelude(f, p))
			move_to_edges(f, p);
	}
}
