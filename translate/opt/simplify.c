// SPDX-License-Identifier: GPL-2.0
/*
 * Simplification: one walk in reverse postorder that refreshes facts, folds
 * constants and branches, applies the rules of rules.h, and numbers values.
 *
 * A node's arguments are simple by the time that it is reached. The nodes that a
 * rule makes are visited next, so one walk gets close to a fixed point.
 *
 * It takes any function in SSA form, and leaves it ordered and swept, with true
 * facts: the state that the optimiser's other passes need, and keep.
 */
#include "translate/opt/opt.h"

/* Rules may fire this often for each node, which bounds the pass whatever they do. */
#define FUEL_PER_NODE	8

/* A cheap value is computed again rather than kept for this many nodes, or across a call. */
#define REACH		48

#define MAX_TABLE_BITS	10

/**
 * struct simplifier - the state of the walk
 * @f: the function
 * @seen: earlier pure nodes by hash; a collision forgets the older
 * @hash_bits: the logarithm of the size of @seen
 * @clock: counts nodes and calls. A node's mark holds its value at the last reuse.
 * @fuel: how many more rules may fire
 */
struct simplifier {
	struct ir_function *f;
	struct ir_node **seen;
	unsigned int hash_bits;
	u32 clock;
	u32 fuel;
};

static struct ir_node *(*const rules[IR_NR_OPS])(struct ir_function *f, struct ir_node *n) = {
	[IR_ADD]	= ir_rule_add,		[IR_SUB]	= ir_rule_sub,
	[IR_MUL]	= ir_rule_mul,		[IR_AND]	= ir_rule_and,
	[IR_OR]		= ir_rule_or,		[IR_XOR]	= ir_rule_xor,
	[IR_UDIV]	= ir_rule_divide,	[IR_UREM]	= ir_rule_divide,
	[IR_SDIV]	= ir_rule_divide,	[IR_SREM]	= ir_rule_divide,
	[IR_SHL]	= ir_rule_shift,	[IR_LSHR]	= ir_rule_shift,
	[IR_ASHR]	= ir_rule_shift,	[IR_ROTR]	= ir_rule_shift,
	[IR_BSWAP]	= ir_rule_swap,		[IR_SWAP16]	= ir_rule_swap,
	[IR_ZEXT]	= ir_rule_convert,	[IR_SEXT]	= ir_rule_convert,
	[IR_TRUNC]	= ir_rule_convert,	[IR_HIGH]	= ir_rule_convert,
	[IR_PAIR]	= ir_rule_convert,	[IR_SELECT]	= ir_rule_select,
	[IR_LOAD]	= ir_rule_access,	[IR_STORE]	= ir_rule_access,
	[IR_BRANCH]	= ir_rule_compare,
};

static struct ir_node *fold(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[n->nr_args - 1];

	if (!n->bits)
		return ir_const(f, n->type, 0);
	if (n->op != IR_SELECT && ir_is_const(a) && ir_is_const(b))
		return ir_const(f, n->type, ir_evaluate(n->op, n->type, a->imm, b->imm));
	if (ir_has(n, IR_COMMUTES) && ir_is_const(a))
		swap(n->arg[0], n->arg[1]);
	return NULL;
}

static struct ir_node *apply_rules(struct simplifier *s, struct ir_node *n)
{
	struct ir_node *value;

	if (!rules[n->op] || !s->fuel)
		return NULL;
	/* Once they are split, no new 64-bit operation may appear. */
	if (s->f->is_split && n->type == IR_I64 && n->op != IR_PAIR)
		return NULL;
	ir_seek(s->f, n);
	value = rules[n->op](s->f, n);
	s->fuel -= !!value;
	return value;
}

static bool same_operation(const struct ir_node *a, const struct ir_node *b)
{
	if (a->op != b->op || a->type != b->type)
		return false;
	if (a->op == IR_SELECT)
		return a->cond == b->cond && !memcmp(a->arg, b->arg, 4 * sizeof(*a->arg));
	if (a->nr_args == 1)
		return a->arg[0] == b->arg[0];
	return (a->arg[0] == b->arg[0] && a->arg[1] == b->arg[1]) ||
	       (a->arg[0] == b->arg[1] && a->arg[1] == b->arg[0] && ir_has(a, IR_COMMUTES));
}

/* Whether @n is dear to compute, or takes no register of its own. */
static bool is_worth_keeping(const struct ir_node *n)
{
	return n->op == IR_MUL || n->op == IR_UMULH || ir_has(n, IR_DIVIDES) ||
	       n->op == IR_TRUNC || n->op == IR_HIGH || n->op == IR_PAIR;
}

/* Return an earlier node that computes the same as @n, or else remember @n. */
static struct ir_node *number(struct simplifier *s, struct ir_node *n)
{
	u32 hash = (n->arg[0]->id + 1) * (n->arg[n->nr_args - 1]->id + 1) + (n->op << 24);
	struct ir_node **slot = &s->seen[hash_32(hash, s->hash_bits)], *twin = *slot;

	if (twin && same_operation(twin, n) &&
	    (s->clock - twin->mark < REACH || is_worth_keeping(n)) &&
	    ir_dominates(twin->block, n->block)) {
		twin->mark = s->clock;
		return twin;
	}
	n->mark = s->clock++;
	*slot = n;
	return NULL;
}

static bool fold_branch(struct ir_function *f, struct ir_node *n)
{
	enum ir_truth truth = ir_fold_condition(n->cond, n->arg[0], n->arg[1]);

	if (truth != IR_UNKNOWN)
		ir_keep_successor(f, n->block, truth == IR_FALSE);
	return truth != IR_UNKNOWN;
}

/* Returns what a rule does. */
static struct ir_node *improve(struct simplifier *s, struct ir_node *n)
{
	if (ir_has(n, IR_PURE)) {
		ir_deduce(s->f, n);
		return fold(s->f, n) ?: apply_rules(s, n) ?: number(s, n);
	}

	switch (n->op) {
	case IR_PHI:
		ir_deduce(s->f, n);
		return n->bits ? ir_trivial_phi(n) : ir_const(s->f, n->type, 0);
	case IR_BRANCH:
		return fold_branch(s->f, n) ? NULL : apply_rules(s, n);
	case IR_CALL:
	case IR_LOCAL_CALL:
		s->clock += REACH;
		return NULL;
	case IR_LOAD:
		ir_deduce(s->f, n);
		return apply_rules(s, n);
	default:
		return apply_rules(s, n);
	}
}

static void simplify_block(struct simplifier *s, struct ir_block *b)
{
	struct ir_node *n = b->first, *done, *value;

	while (n && rejit_work(s->f->c, 1)) {
		done = n->prev;
		ir_resolve_args(n);
		value = n->op == IR_COPY ? NULL : improve(s, n);
		if (value && value != n)
			ir_replace(n, value);
		if (!value)
			done = ir_has(n, IR_ENDS) ? b->last : n;
		n = done ? done->next : b->first;
	}
}

/*
 * A block is known to be reachable once an edge comes to it from another that is.
 * The rest are left alone: in a dead loop, a value may be defined by itself.
 */
static bool is_reached(const struct ir_block *b)
{
	u32 i;

	for (i = 0; i < b->nr_preds; i++) {
		if (b->preds[i]->index < b->index && b->preds[i]->mark)
			return true;
	}
	return false;
}

void rejit_pass_simplify(struct ir_function *f)
{
	struct simplifier s = {
		.f = f,
		.hash_bits = min(fls64(f->nr_nodes) + 1, MAX_TABLE_BITS),
		.fuel = FUEL_PER_NODE * f->nr_nodes,
	};
	struct ir_block *b;

	ir_order(f);
	s.seen = rejit_new(f->c, PASS, struct ir_node *, BIT(s.hash_bits));
	if (f->c->error)
		return;

	ir_for_each_block(b, f) {
		b->mark = b == f->entry || is_reached(b);
		if (b->mark)
			simplify_block(&s, b);
		while (!b->mark && !b->nr_preds && b->nr_succs)
			ir_cut(f, b, --b->nr_succs);
	}
	rejit_pass_sweep(f);
}
