// SPDX-License-Identifier: GPL-2.0
/*
 * Turn variables into SSA form: every IR_GET becomes the value that reaches it, or
 * zero if none does, and every IR_SET goes.
 *
 * Variables are taken 64 at a time, so that a set of them is one word. Liveness
 * says which ones each block must hand on. One walk in reverse postorder then
 * makes a phi wherever predecessors disagree, or have not all been seen yet.
 */
#include "translate/ir/ir.h"

#define BATCH	64

/* @values has one entry for each bit of @live_out, in order. */
struct ssa_block {
	u64 written;
	u64 live_in;
	u64 live_out;
	struct ir_node **values;
	struct ir_node **phis;
};

struct ssa {
	struct ir_function *f;
	struct ssa_block *blocks;
	u32 first;
	u32 nr_variables;
	enum ir_type type[BATCH];
	struct ir_node *latest[BATCH];
};

#define for_each_variable(v, rest, set) \
	for (rest = (set); rest && (v = __ffs64(rest), true); rest &= rest - 1)

/* The place in this batch of the variable that @n names, or BATCH if there is none. */
static u32 variable_of(const struct ssa *s, const struct ir_node *n)
{
	if (n->op != IR_GET && n->op != IR_SET)
		return BATCH;
	return min_t(u32, n->imm - s->first, BATCH);
}

static void scan_block(struct ssa *s, struct ir_block *b)
{
	struct ssa_block state = {};
	struct ir_node *n;
	u32 v;

	ir_for_each_node(n, b) {
		if (n->op != IR_GET && n->op != IR_SET)
			continue;
		s->nr_variables = max_t(u32, s->nr_variables, n->imm + 1);
		s->f->c->work++;
		v = variable_of(s, n);
		if (v == BATCH)
			continue;
		if (n->op == IR_SET) {
			state.written |= BIT_ULL(v);
		} else {
			state.live_in |= BIT_ULL(v) & ~state.written;
			s->type[v] = n->type;
		}
	}
	s->blocks[b->index] = state;
}

/* Returns whether another round is needed. */
static bool spread_liveness(struct ssa *s)
{
	bool changed = false;
	u32 i, j;

	for (i = s->f->nr_blocks; i--;) {
		struct ir_block *b = s->f->blocks[i];
		struct ssa_block *state = &s->blocks[i];
		u64 before = state->live_in;

		for (j = 0; j < b->nr_succs; j++)
			state->live_out |= s->blocks[b->succ[j]->index].live_in;
		state->live_in |= state->live_out & ~state->written;
		changed |= b->is_header && state->live_in != before;
	}
	return changed;
}

static struct ir_node *value_after(const struct ssa *s, const struct ir_block *b, u32 v)
{
	const struct ssa_block *state = &s->blocks[b->index];

	return state->values[hweight64(state->live_out & (BIT_ULL(v) - 1))];
}

static void fill_phi(struct ssa *s, struct ir_block *b, struct ir_node *phi, u32 v)
{
	u32 i;

	for (i = 0; i < b->nr_preds; i++)
		ir_set_arg(phi, i, value_after(s, b->preds[i], v));
}

static struct ir_node *value_before(struct ssa *s, struct ir_block *b, u32 v)
{
	struct ir_node *value;
	u32 i = 1;

	if (!b->nr_preds)
		return ir_const(s->f, s->type[v], 0);
	if (b->is_header)
		return ir_phi(s->f, b, s->type[v]);
	value = value_after(s, b->preds[0], v);
	while (i < b->nr_preds && value_after(s, b->preds[i], v) == value)
		i++;
	if (i == b->nr_preds)
		return value;
	value = ir_phi(s->f, b, s->type[v]);
	fill_phi(s, b, value, v);
	ir_deduce(s->f, value);
	return value;
}

static struct ir_node **save_latest(struct ssa *s, u64 set)
{
	struct ir_node **values = rejit_new(s->f->c, PASS, struct ir_node *, hweight64(set) ?: 1);
	u32 v, count = 0;
	u64 rest;

	if (values)
		for_each_variable(v, rest, set)
			values[count++] = s->latest[v];
	return values;
}

static void rename_block(struct ssa *s, struct ir_block *b)
{
	struct ssa_block *state = &s->blocks[b->index];
	struct ir_node *n;
	u64 rest;
	u32 v;

	/* After a lone predecessor that was also the last block seen, all is in place. */
	s->f->origin = b->first->origin;
	if (b->nr_preds != 1 || b->preds[0]->next != b)
		for_each_variable(v, rest, state->live_in)
			s->latest[v] = value_before(s, b, v);
	if (b->is_header)
		state->phis = save_latest(s, state->live_in);

	ir_for_each_node(n, b) {
		v = variable_of(s, n);
		if (v == BATCH)
			continue;
		if (n->op == IR_GET) {
			ir_replace(n, s->latest[v]);
		} else {
			s->latest[v] = ir_resolve(n->arg[0]);
			ir_delete(s->f, n);
		}
	}
	state->values = save_latest(s, state->live_out);
	rejit_work(s->f->c, 1 + hweight64(state->live_in) * b->nr_preds);
}

static void close_loop(struct ssa *s, struct ir_block *header)
{
	struct ssa_block *state = &s->blocks[header->index];
	u32 v, count = 0;
	u64 rest;

	for_each_variable(v, rest, state->live_in)
		fill_phi(s, header, state->phis[count++], v);
}

static void convert_batch(struct ssa *s)
{
	struct ir_function *f = s->f;
	struct ir_block *b;

	ir_for_each_block(b, f)
		scan_block(s, b);
	if (!s->nr_variables)
		return;
	while (spread_liveness(s) && rejit_work(f->c, f->nr_blocks))
		;
	for (b = f->entry; b && !f->c->error; b = b->next)
		rename_block(s, b);
	for (b = f->entry; b && !f->c->error; b = b->next)
		if (b->is_header)
			close_loop(s, b);
}

/* The one value other than itself that @phi can be, or NULL. */
struct ir_node *ir_trivial_phi(struct ir_node *phi)
{
	struct ir_node *value = NULL;
	u32 i;

	for (i = 0; i < phi->nr_args; i++) {
		struct ir_node *arg = ir_resolve(phi->arg[i]);

		if (arg == phi || arg == value)
			continue;
		if (value)
			return NULL;
		value = arg;
	}
	return value;
}

/* A loop got a phi for all that is live in it, whether it changes or not. */
static bool prune_phis(struct ir_function *f)
{
	struct ir_node *phi, *value;
	bool changed = false;
	struct ir_block *b;

	ir_for_each_block(b, f) {
		ir_for_each_phi(phi, b) {
			value = ir_trivial_phi(phi);
			if (value) {
				ir_replace(phi, value);
				changed = true;
			}
			f->c->work++;
		}
	}
	return changed;
}

/* Leaves the function ordered and swept. */
void rejit_pass_ssa(struct ir_function *f)
{
	struct ssa *s = rejit_new(f->c, PASS, struct ssa, 1);

	ir_order(f);
	if (f->c->error)
		return;
	f->in_ssa = true;
	s->f = f;
	s->blocks = rejit_new(f->c, PASS, struct ssa_block, f->nr_blocks);
	while (rejit_work(f->c, f->nr_blocks + f->nr_nodes / 4)) {
		convert_batch(s);
		s->first += BATCH;
		if (s->first >= s->nr_variables)
			break;
	}
	while (f->has_loops && rejit_work(f->c, f->nr_blocks) && prune_phis(f))
		;
	rejit_pass_sweep(f);
}
