// SPDX-License-Identifier: GPL-2.0
/*
 * Which outcomes of a list can share their code: those that differ only in what they compare
 * with, and in the constants that they bring to a phi. This is what makes the words of a
 * long key one: the first finds a rank, and the others are compared with that rank's.
 */
#include "translate/opt/lists.h"

/* So few outcomes are told apart by branches alone. */
#define FEW_RANKS	4
/* How many of the latest groups an outcome may join. */
#define GROUP_WINDOW	16
#define MAX_SHAPE	256

/*
 * In a shape, a node or a block of the body is a small number, any other is its address, and
 * a constant that may come from a table is 0.
 */
struct describer {
	struct ir_outcome *outcome;
	bool uses_tables;
	u64 shape[MAX_SHAPE];
	struct ir_operand constants[MAX_SHAPE];
};

static void put(struct describer *s, u64 word)
{
	s->shape[s->outcome->shape_size++ % MAX_SHAPE] = word;
}

static void put_operand(struct describer *s, struct ir_node *user, u32 index, bool may_vary)
{
	const struct ir_node *arg = ir_resolve(user->arg[index]);
	struct ir_outcome *outcome = s->outcome;

	if (may_vary && s->uses_tables && ir_is_const(arg) && ir_fits_u32(arg)) {
		s->constants[outcome->nr_constants++ % MAX_SHAPE] =
			(struct ir_operand){ user, index };
		put(s, 0);
	} else {
		put(s, ir_is_in_body(outcome, arg->block) ? arg->mark : (unsigned long)arg);
	}
}

static void put_edge(struct describer *s, struct ir_exit edge)
{
	struct ir_block *to = ir_exit_target(edge);
	struct ir_node *phi;

	put(s, ir_is_in_body(s->outcome, to) ? ir_position_in(s->outcome, to) : (unsigned long)to);
	ir_for_each_phi(phi, to)
		put_operand(s, phi, edge.from->slot[edge.which], true);
}

/* No fact that is known of a node follows from the constant that it compares with. */
static void put_node(struct describer *s, struct ir_node *n)
{
	u32 i;

	n->mark = s->outcome->shape_size;
	if (!ir_has(n, IR_PURE) && n->op != IR_LOAD && n->op != IR_JUMP && n->op != IR_BRANCH) {
		put(s, (unsigned long)n);
		return;
	}
	put(s, n->op << 16 | n->type << 12 | n->cond << 8 | n->size << 4 | n->sign << 1 |
	       n->pointer);
	if (n->op == IR_LOAD)
		put(s, n->imm);
	for (i = 0; i < n->nr_args; i++)
		put_operand(s, n, i, i == 1 && (n->op == IR_BRANCH || n->op == IR_SELECT));
}

static void *duplicate(struct ir_function *f, const void *from, size_t size)
{
	void *to = rejit_alloc(f->c, REJIT_POOL_PASS, 1, size ?: 1);

	return to ? memcpy(to, from, size) : NULL;
}

static void describe(struct ir_function *f, struct describer *s, struct ir_outcome *outcome)
{
	struct ir_node *n;
	u32 i, which;

	s->outcome = outcome;
	outcome->shape_size = 0;
	outcome->nr_constants = 0;
	put_edge(s, outcome->exit);
	for (i = 0; i < outcome->nr_blocks; i++) {
		ir_for_each_node(n, outcome->body[i])
			put_node(s, n);
		for (which = 0; which < outcome->body[i]->nr_succs; which++)
			put_edge(s, (struct ir_exit){ outcome->body[i], which });
	}
	rejit_work(f->c, GROUP_WINDOW + outcome->shape_size);
	if (outcome->shape_size > MAX_SHAPE) {
		outcome->shape_size = 0;
		outcome->nr_constants = 0;
		put(s, (unsigned long)outcome);
	}
	outcome->shape = duplicate(f, s->shape, outcome->shape_size * sizeof(*s->shape));
	outcome->constants = duplicate(f, s->constants,
				       outcome->nr_constants * sizeof(*s->constants));
}

static bool same_shape(const struct ir_outcome *a, const struct ir_outcome *b)
{
	return a->shape_size == b->shape_size &&
	       !memcmp(a->shape, b->shape, a->shape_size * sizeof(*a->shape));
}

/* The caller has set the outcomes' exits and bodies. */
bool ir_group_outcomes(struct ir_function *f, struct ir_dispatch *d)
{
	struct describer *s = rejit_new(f->c, PASS, struct describer, 1);
	u32 rank, group;

	d->group_of = rejit_new(f->c, PASS, u32, ir_table_length(d));
	d->leaders = rejit_new(f->c, PASS, u32, d->nr_ranks);
	d->nr_groups = 0;
	for (rank = 0; rank < d->nr_ranks && !f->c->error; rank++) {
		s->uses_tables = d->nr_ranks > FEW_RANKS;
		describe(f, s, &d->outcomes[rank]);
		group = d->nr_groups - min_t(u32, d->nr_groups, GROUP_WINDOW);
		while (group < d->nr_groups && !f->c->error &&
		       !same_shape(&d->outcomes[d->leaders[group]], &d->outcomes[rank]))
			group++;
		d->group_of[rank] = group;
		if (group == d->nr_groups)
			d->leaders[d->nr_groups++] = rank;
	}
	return !f->c->error;
}
