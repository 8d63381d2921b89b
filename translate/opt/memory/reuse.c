// SPDX-License-Identifier: GPL-2.0
/*
 * A classic filter has one accumulator, so it loads a field again for each rule. Here such a
 * load takes the value of one that dominates it. That has succeeded, or the filter would have
 * ended, and a filter writes nothing.
 */
#include "translate/opt/memory/memory.h"

/* How many earlier loads are looked at, and how deep into their offsets. */
#define MAX_SEARCH	16
#define MAX_LAYERS	8

/* A load that stays, the closest that dominates it, and its value as an i32 once that is wanted. */
struct known_load {
	struct ir_node *load;
	struct known_load *earlier;
	struct ir_node *value;
};

static const struct ir_node *strip(struct ir_node *n)
{
	n = ir_resolve(n);
	if (n->op == IR_TRUNC && ir_resolve(n->arg[0])->op == IR_ZEXT)
		return ir_resolve(ir_resolve(n->arg[0])->arg[0]);
	return n;
}

static bool same_offset(const struct ir_node *a, const struct ir_node *b)
{
	unsigned int layers;

	for (layers = 0; a != b; layers++) {
		if (layers == MAX_LAYERS || !ir_has(a, IR_PURE) || a->op != b->op ||
		    a->type != b->type || a->nr_args > 2 ||
		    (a->nr_args == 2 && strip(a->arg[1]) != strip(b->arg[1])))
			return false;
		a = strip(a->arg[0]);
		b = strip(b->arg[0]);
	}
	return true;
}

static struct known_load *find_twin(struct known_load *known, const struct ir_node *n)
{
	unsigned int i;

	for (i = 0; known && i < MAX_SEARCH; i++, known = known->earlier) {
		const struct ir_node *load = known->load;

		if (load->size == n->size && strip(load->arg[0]) == strip(n->arg[0]) &&
		    same_offset(strip(load->arg[1]), strip(n->arg[1])))
			return known;
	}
	return NULL;
}

/* Returns whether @n is gone. */
static bool visit_load(struct ir_function *f, struct ir_node *n, struct known_load **closest)
{
	struct known_load *known = find_twin(*closest, n);

	if (!known) {
		known = rejit_new(f->c, PASS, struct known_load, 1);
		if (known) {
			*known = (struct known_load){ n, *closest };
			*closest = known;
		}
		return false;
	}
	if (!known->value) {
		ir_seek(f, known->load->next);
		known->value = ir_unary(f, IR_TRUNC, known->load);
	}
	ir_seek(f, n);
	ir_replace(n, ir_unary(f, IR_ZEXT, known->value));
	return true;
}

void rejit_pass_reuse(struct ir_function *f)
{
	struct known_load **closest;
	bool changed = false;
	struct ir_block *b;
	struct ir_node *n;

	/* In a subprogram, a load that fails ends only that. */
	if (!f->c->source->classic || f->c->source->nr_subprogs > 1)
		return;
	closest = rejit_new(f->c, PASS, struct known_load *, f->nr_blocks);
	for (b = f->entry; b && !f->c->error; b = b->next) {
		closest[b->index] = b->idom ? closest[b->idom->index] : NULL;
		ir_for_each_node(n, b)
			if (n->op == IR_PACKET && rejit_work(f->c, MAX_SEARCH))
				changed |= visit_load(f, n, &closest[b->index]);
	}
	if (changed)
		rejit_pass_sweep(f);
}
