// SPDX-License-Identifier: GPL-2.0
/*
 * Range analysis. In a loop, drop a test that the loop's own bounds decide, such as that of
 * an array's index. On a 32-bit target, also make a branch compare single words where earlier
 * branches prove that both operands fit. Clang counts loops and indexes packets in 64 bits,
 * and once no branch reads the upper halves they die.
 *
 * What this pass learns from branches reaches nothing but the direction of another, which a CPU
 * may guess wrongly in any case. No fact is recorded and no value changes, so masks against
 * speculation stay.
 */
#include "translate/opt/opt.h"

#define MAX_DOMINATORS	12
#define MAX_TERMS	8
/* Stands for any bound from here up. A few smaller ones add up without overflow. */
#define TOO_LARGE	BIT_ULL(40)

/*
 * Where a bound is wanted: in @block, and if @next is not NULL, on the edge to that.
 * @ceilings has a bound for each phi, by its mark.
 */
struct point {
	u64 *ceilings;
	const struct ir_block *block;
	const struct ir_block *next;
};

/* A dominating branch shows that a node is @cond @value; unless @exact, of a larger node. */
struct limit {
	enum rejit_cond cond;
	const struct ir_node *value;
	bool exact;
};

/* A bound that holds wherever @n is defined. */
static u64 ceiling(const struct point *at, const struct ir_node *n)
{
	return n->op == IR_PHI ? at->ceilings[n->mark] : n->max;
}

static bool is_offset_from(const struct ir_node *x, const struct ir_node *n)
{
	return x->type == IR_I64 && ir_is_imm(x, IR_ADD) && x->arg[0] == n;
}

/* Whether the operand @x is no less than @n, given that @n is at most @most. */
static bool stands_for(const struct ir_node *x, const struct ir_node *n, u64 most)
{
	if (is_offset_from(x, n))
		return most < TOO_LARGE && x->arg[1]->imm < TOO_LARGE;
	return x == n || (x->op == IR_TRUNC && x->arg[0] == n && most <= U32_MAX);
}

/* Move @at up to the next edge that all ways to it take, and say what that tells of @n. */
static struct limit next_limit(struct point *at, const struct ir_node *n, u64 most)
{
	const struct ir_block *b = at->block, *to = at->next;
	const struct ir_node *branch = b->last;
	enum rejit_cond cond;

	at->block = b->nr_preds == 1 ? b->preds[0] : b->idom;
	at->next = b->nr_preds == 1 ? b : NULL;
	if (!to || b->nr_succs != 2 || b->succ[0] == b->succ[1])
		return (struct limit){};

	cond = to == b->succ[0] ? branch->cond : rejit_invert(branch->cond);
	if (stands_for(branch->arg[0], n, most))
		return (struct limit){ cond, branch->arg[1], !is_offset_from(branch->arg[0], n) };
	if (stands_for(branch->arg[1], n, most))
		return (struct limit){ rejit_mirror(cond), branch->arg[0],
				       !is_offset_from(branch->arg[1], n) };
	return (struct limit){};
}

/* Lower @most, which bounds @n, as far as the branches on the way to @at allow. */
static u64 apply_limits(const struct ir_node *n, u64 most, struct point at)
{
	unsigned int steps;

	for (steps = 0; at.block && steps < MAX_DOMINATORS; steps++) {
		struct limit limit = next_limit(&at, n, most);
		u64 bound;

		if (!limit.value)
			continue;
		bound = ceiling(&at, limit.value);
		if (rejit_is_signed(limit.cond) && (most | bound) >= ir_sign_bit(limit.value->type))
			continue;
		limit.cond = rejit_with_sign(limit.cond, false);
		if (limit.cond == REJIT_LTU || limit.cond == REJIT_LEU)
			most = min(most, bound - (bound && limit.cond == REJIT_LTU));
	}
	return most;
}

/* A bound on a value that is not taken apart; at most %TOO_LARGE. */
static u64 bound_term(const struct ir_node *n, struct point at)
{
	unsigned int shift = 0;
	u64 most = min(apply_limits(n, ceiling(&at, n), at), TOO_LARGE), inner;

	if (ir_is_imm(n, IR_SHL) && n->arg[1]->imm < 32) {
		shift = n->arg[1]->imm;
		n = n->arg[0];
	}
	if (n->op == IR_ZEXT)
		n = n->arg[0];
	else if (!shift)
		return most;
	inner = apply_limits(n, ceiling(&at, n), at);
	return inner <= U32_MAX ? min(most, inner << shift) : most;
}

/* A bound on @sum, from those of its terms; %TOO_LARGE or more if there is none. */
static u64 bound_sum(struct ir_function *f, const struct ir_node *sum, struct point at)
{
	const struct ir_node *terms[MAX_TERMS] = { sum }, *n;
	unsigned int count = 1, i;
	u64 total = 0, most;

	for (i = 0; i < count && total < TOO_LARGE && rejit_work(f->c, MAX_DOMINATORS); i++) {
		n = terms[i];
		most = n->block ? bound_term(n, at) : min(n->max, TOO_LARGE);
		if (most >= U32_MAX && n->op == IR_ADD && count + 2 <= MAX_TERMS) {
			terms[count++] = n->arg[0];
			terms[count++] = n->arg[1];
		} else {
			total += most;
		}
	}
	return count > 1 && total < TOO_LARGE ? apply_limits(sum, total, at) : total;
}

/* The value at which a branch stops @n, which counts up from @first in steps of @step. */
static u64 find_stop(const struct ir_node *n, u64 first, u32 step, struct point at)
{
	unsigned int steps;

	for (steps = 0; at.block && steps < MAX_DOMINATORS; steps++) {
		struct limit limit = next_limit(&at, n, U32_MAX);

		if (limit.value && limit.exact && limit.cond == REJIT_NE &&
		    ir_is_const(limit.value) && limit.value->imm >= first &&
		    limit.value->imm <= S32_MAX && !((u32)(limit.value->imm - first) % step))
			return limit.value->imm;
	}
	return U64_MAX;
}

/* A bound on a counter whose loop ends when it equals a constant. */
static u64 bound_counter(const struct ir_node *phi)
{
	const struct ir_block *b = phi->block;
	const struct ir_node *first, *next;
	struct point latch = { .next = b };
	unsigned int back;
	u64 step;

	if (phi->nr_args != 2)
		return U64_MAX;
	back = ir_is_const(phi->arg[0]);
	first = phi->arg[!back];
	/* The step may be made in 32 bits. */
	next = phi->arg[back]->op == IR_ZEXT ? phi->arg[back]->arg[0] : phi->arg[back];
	if (!ir_is_const(first) || !ir_is_imm(next, IR_ADD) ||
	    (next->arg[0]->op == IR_TRUNC ? next->arg[0]->arg[0] : next->arg[0]) != phi)
		return U64_MAX;
	step = next->arg[1]->imm;
	if (!step || step > S32_MAX || first->imm > S32_MAX)
		return U64_MAX;
	latch.block = b->preds[back];
	return min(find_stop(phi, first->imm, step, latch),
		   find_stop(next, first->imm + step, step, latch) - step);
}

/* By induction: if no argument exceeds @assumed while the phi does not, then it never does. */
static bool prove_ceiling(struct ir_function *f, u64 *ceilings, struct ir_node *phi, u64 assumed)
{
	u64 most = 0;
	u32 i;

	ceilings[phi->mark] = assumed;
	for (i = 0; i < phi->nr_args && most <= assumed; i++) {
		struct point edge = { ceilings, phi->block->preds[i], phi->block };

		most = max(most, bound_sum(f, phi->arg[i], edge));
	}
	ceilings[phi->mark] = most <= assumed ? min(most, phi->max) : phi->max;
	return most <= assumed;
}

/* The first assumption keeps a counter positive, for the sake of signed tests. */
static void find_ceiling(struct ir_function *f, u64 *ceilings, struct ir_node *phi)
{
	if (!phi->block->repeats && (f->word != IR_I32 || ir_fits_u32(phi)))
		return;
	if (!prove_ceiling(f, ceilings, phi, S32_MAX / 2) && phi->type > f->word)
		prove_ceiling(f, ceilings, phi, U32_MAX);
	ceilings[phi->mark] = min(ceilings[phi->mark], bound_counter(phi));
}

/* A value from 0 up to its bound is on one side of a constant if both those ends are. */
static bool decide_branch(struct ir_function *f, u64 *ceilings, struct ir_node *n)
{
	struct point here = { ceilings, n->block };
	struct ir_node *value = n->arg[0];
	u64 most;
	bool holds;

	if (!n->block->loop || !n->block->loop->repeats || rejit_is_equality(n->cond) ||
	    !ir_is_const(n->arg[1]))
		return false;
	most = bound_sum(f, value->op == IR_TRUNC ? value->arg[0] : value, here);
	holds = ir_compare(n->cond, value->type, 0, n->arg[1]->imm);
	if (most > S32_MAX || holds != ir_compare(n->cond, value->type, most, n->arg[1]->imm))
		return false;
	ir_keep_successor(f, n->block, !holds);
	return true;
}

static bool narrow_branch(struct ir_function *f, u64 *ceilings, struct ir_node *n)
{
	struct point here = { ceilings, n->block };
	struct ir_node *low;

	if (n->arg[0]->type <= f->word ||
	    bound_sum(f, n->arg[0], here) > U32_MAX || bound_sum(f, n->arg[1], here) > U32_MAX)
		return false;
	ir_seek(f, n);
	low = ir_convert(f, IR_I32, n->arg[0]);
	n->cond = rejit_with_sign(n->cond, false);
	ir_rewrite(n, low, ir_convert(f, IR_I32, n->arg[1]));
	return true;
}

void rejit_pass_ranges(struct ir_function *f)
{
	bool changed = false;
	struct ir_node *phi;
	struct ir_block *b;
	u32 count = 0, i;
	u64 *ceilings;

	if (f->word != IR_I32 && !f->has_loops)
		return;
	ceilings = rejit_new(f->c, PASS, u64, f->nr_nodes);
	if (!ceilings)
		return;
	ir_for_each_block(b, f) {
		ir_for_each_phi(phi, b) {
			phi->mark = count++;
			ceilings[phi->mark] = phi->max;
		}
	}
	ir_for_each_block(b, f)
		ir_for_each_phi(phi, b)
			find_ceiling(f, ceilings, phi);

	/* Backwards, so that the branches that dominate each are still as they were. */
	for (i = f->nr_blocks; i-- && !f->c->error;) {
		struct ir_node *end = f->blocks[i]->last;

		if (end->op == IR_BRANCH)
			changed |= decide_branch(f, ceilings, end) ||
				   narrow_branch(f, ceilings, end);
	}
	if (changed)
		rejit_pass_sweep(f);
}
