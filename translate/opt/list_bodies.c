// SPDX-License-Identifier: GPL-2.0
/*
 * A rule's body is the code that runs once its key has matched. It may test more, and then
 * go back into the list at the next rule. If every edge into the middle of a list is of that
 * kind, they all resume the search instead, and the list's own tests can go.
 *
 * To resume, each key that has found the body's rank takes the next rank that it would have
 * found. That belongs to a later rule, so the search ends.
 */
#include "translate/opt/lists.h"

#define MAX_BODY	32

/* Whether only the rules that have this outcome lead to it. */
static bool is_private(const struct list *l, const struct ir_outcome *outcome)
{
	struct ir_block *to = ir_exit_target(outcome->exit);
	u32 i = 0;

	while (i < to->nr_preds && ir_rule_of(l, to->preds[i]) >= outcome->first_rule &&
	       ir_rule_of(l, to->preds[i]) <= outcome->last_rule)
		i++;
	l->f->c->work += i;
	return i == to->nr_preds && !ir_next_phi(to->first);
}

static void collect_body(struct ir_function *f, struct ir_outcome *outcome)
{
	struct ir_block **body = rejit_new(f->c, PASS, struct ir_block *, MAX_BODY), *b;
	u32 i, which;

	if (!body)
		return;
	outcome->body = body;
	body[outcome->nr_blocks++] = ir_exit_target(outcome->exit);
	for (i = 0; i < outcome->nr_blocks && rejit_work(f->c, 4); i++) {
		for (which = 0; which < body[i]->nr_succs; which++) {
			b = body[i]->succ[which];
			if (!ir_dominates(body[0], b) || ir_is_in_body(outcome, b))
				continue;
			if (outcome->nr_blocks == MAX_BODY) {
				outcome->nr_blocks = 0;
				return;
			}
			body[outcome->nr_blocks++] = b;
		}
	}
}

/* Whether the search can go on from @rank as the list would from rule number @to. */
static bool can_resume(const struct list *l, u32 rank, u32 to)
{
	const struct ir_outcome *outcome = &l->dispatch.outcomes[rank];
	u32 i;

	for (i = 0; i < l->nr_keys; i++)
		if (l->keys[i].ranking.next[rank] == IR_MIXED_RANKS)
			return false;
	for (i = outcome->first_rule; i < to && to > outcome->first_rule + 1; i++)
		if (l->rules[i].rank != rank || !rejit_work(l->f->c, 1))
			return false;
	return to == outcome->last_rule + 1;
}

/* Count the edges from the body of @rank that can resume, and lead them to @resume if given. */
static u32 visit_reentries(struct list *l, u32 rank, struct ir_block *resume)
{
	const struct ir_outcome *outcome = &l->dispatch.outcomes[rank];
	u32 count = 0, i, which, to;

	for (i = 0; i < outcome->nr_blocks; i++) {
		for (which = 0; which < outcome->body[i]->nr_succs; which++) {
			to = ir_rule_of(l, outcome->body[i]->succ[which]);
			if (to >= l->nr_rules || !can_resume(l, rank, to))
				continue;
			count++;
			if (resume) {
				ir_cut(l->f, outcome->body[i], which);
				ir_link(l->f, outcome->body[i], which, resume);
			}
		}
	}
	return count;
}

static u32 count_reentries(const struct list *l)
{
	u32 count = 0, number, i;

	for (number = 1; number < l->nr_rules; number++) {
		const struct ir_block *top = l->blocks[l->rules[number].start];

		for (i = 0; i < top->nr_preds; i++)
			count += ir_rule_of(l, top->preds[i]) != number - 1;
	}
	return count;
}

/* Give the outcomes their bodies and set @l->resumes, unless the list's tests have to stay. */
void ir_find_bodies(struct list *l)
{
	struct ir_outcome *outcomes = l->dispatch.outcomes;
	u32 resumable = 0, rank;
	bool is_shared = false;

	for (rank = 0; rank < l->dispatch.nr_ranks && !l->f->c->error; rank++) {
		struct ir_block *to = ir_exit_target(outcomes[rank].exit);

		is_shared |= to->mark == U32_MAX;
		if (rank == l->dispatch.missed || to->mark || to->is_header ||
		    !is_private(l, &outcomes[rank]))
			continue;
		collect_body(l->f, &outcomes[rank]);
		resumable += visit_reentries(l, rank, NULL);
		to->mark = outcomes[rank].nr_blocks ? U32_MAX : 0;
	}
	is_shared |= resumable != count_reentries(l);
	l->resumes = resumable && !is_shared;
	for (rank = 0; rank < l->dispatch.nr_ranks; rank++) {
		if (outcomes[rank].nr_blocks)
			outcomes[rank].body[0]->mark = 0;
		if (is_shared)
			outcomes[rank].nr_blocks = 0;
	}
}

static struct ir_node *next_rank(const struct list *l, const struct ir_ranking *r,
				 struct ir_node *rank)
{
	const struct ir_dispatch *d = &l->dispatch;
	u32 *words = rejit_new(l->f->c, PASS, u32, ir_table_length(d)), i;

	if (!words)
		return rank;
	for (i = 0; i < ir_table_length(d); i++)
		words[i] = i < d->nr_ranks && d->outcomes[i].nr_blocks && r->next[i] < d->nr_ranks ?
			   r->next[i] : d->missed;
	return ir_load_by_rank(l->f, d, words, 0, rank);
}

/* End the cursor's block by a search that starts from these @ranks, one for each key. */
void ir_search_until_match(struct list *l, struct ir_node **ranks)
{
	struct ir_function *f = l->f;
	struct ir_block *header = ir_block(f), *resume = ir_cold_block(f);
	struct ir_node *phis[IR_MAX_KEYS], *least = NULL, *next;
	u32 i;

	for (i = 0; i < l->dispatch.nr_ranks; i++)
		visit_reentries(l, i, resume);
	ir_jump(f, header);
	if (!ir_group_outcomes(f, &l->dispatch))
		return;
	ir_seek_end(f, header);
	for (i = 0; i < l->nr_keys; i++) {
		phis[i] = ir_phi(f, header, IR_I32);
		ir_set_arg(phis[i], 0, ranks[i]);
		least = ir_least(f, least, phis[i]);
	}
	ir_dispatch(f, &l->dispatch, least);

	ir_seek_end(f, resume);
	for (i = 0; i < l->nr_keys; i++) {
		next = next_rank(l, &l->keys[i].ranking, least);
		ranks[i] = l->nr_keys == 1 ? next :
			   ir_select(f, REJIT_EQ, phis[i], least, next, phis[i]);
	}
	if (l->nr_keys == 1 && ir_is(ranks[0], l->dispatch.missed)) {
		ir_take_exit(f, l->dispatch.outcomes[l->dispatch.missed].exit);
		return;
	}
	ir_jump(f, header);
	for (i = 0; i < l->nr_keys && !f->c->error; i++)
		ir_set_arg(phis[i], resume->slot[0], ranks[i]);
}
