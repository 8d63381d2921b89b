// SPDX-License-Identifier: GPL-2.0
/*
 * Rule lists: a long run of comparisons with constants becomes a lookup in a table.
 *
 * A rule is a tree of branches that test one key, with only arithmetic between them. One of
 * its exits leads on to the next rule. The others get ranks, in the order of the rules, and
 * each key gets a table from its values to ranks. The least rank that any key finds is then
 * the exit that the branches would have reached. list_bodies.c deals with rules that test more.
 *
 * No load moves, and no value is simplified by what a test has found. The new code reaches
 * only blocks that the old reached from the same place, past nothing but branches.
 */
#include "translate/opt/lists.h"

/* A key that has fewer tests ends the list. */
#define MIN_TESTS	8
#define MIN_STEPS	4
/* Each range of a rule is found by a walk from its top, so this keeps the time linear. */
#define MAX_DEPTH	16
#define MAX_NODES	8
/* How many of the latest ranks an exit may share, if there is only one key. */
#define RANK_WINDOW	16

#define for_each_rule(rule, l)	for (rule = (l)->rules; rule < (l)->rules + (l)->nr_rules; rule++)

static const struct ir_list_key *form_of(const struct key *key)
{
	return &key->forms[!key->forms[0].root];
}

/* The forms in which @b's branch is a test: all of them, or those that @like has too. */
static bool read_forms(const struct ir_block *b, const struct key *like, struct key *key)
{
	struct ir_list_test test;
	unsigned int i;

	*key = (struct key){};
	for (i = 0; i < ARRAY_SIZE(key->forms) && b->nr_succs == 2; i++) {
		if (ir_read_test(b->last, i, &test) &&
		    (!like || (like->forms[i].root == test.key.root &&
			       like->forms[i].shift == test.key.shift)))
			key->forms[i] = test.key;
	}
	return form_of(key)->root;
}

/* Returns the index of the key that @b tests, which may be a new one, or %IR_MAX_KEYS. */
static u32 find_key(const struct list *l, const struct ir_block *b, struct key *key)
{
	u32 i = 0;

	while (i < l->nr_keys && !read_forms(b, &l->keys[i], key))
		i++;
	return i < l->nr_keys || read_forms(b, NULL, key) ? i : IR_MAX_KEYS;
}

/* Whether all that @b computes could be computed in the list's first block instead. */
static bool can_skip(const struct list *l, const struct ir_block *b)
{
	const struct ir_node *n;
	u32 count = 0;

	if (b->mark || b->is_header || b->loop != l->blocks[0]->loop)
		return false;
	for (n = b->first; n != b->last; n = n->next)
		if (!ir_has(n, IR_PURE) || ir_has(n, IR_DIVIDES) || ++count > MAX_NODES)
			return false;
	return ir_dominates(l->blocks[0], b);
}

/* The exit that @piece->first takes. Sets @piece->end, up to which all keys go the same way. */
static struct ir_exit follow(const struct list *l, const struct rule *rule, struct ir_piece *piece)
{
	struct ir_block *top = l->blocks[rule->start], *b = top;
	bool swapped = form_of(&l->keys[rule->key])->swapped;
	struct ir_exit edge;
	u64 into;

	piece->end = IR_NR_KEYS;
	do {
		struct ir_list_test *test = &l->tests[b->index];

		if ((!test->key.root || test->key.swapped != swapped) &&
		    !ir_read_test(b->last, swapped, test))
			rejit_bug(l->f->c, b->last->origin, "a rule has lost its test");
		into = (u32)(piece->first - test->first);
		edge = (struct ir_exit){ b, into >= test->count };
		piece->end = min(piece->end,
				 piece->first + (edge.which ? IR_NR_KEYS : test->count) - into);
		b = ir_exit_target(edge);
		l->f->c->work += 2;
	} while (b->mark == top->mark && b != top);
	return edge;
}

#define for_each_piece(piece, edge, l, rule)						\
	for (piece.end = 0; piece.end < IR_NR_KEYS && rejit_work((l)->f->c, 1) &&	\
			    (piece.first = piece.end, edge = follow(l, rule, &piece), true);)

/* Prefer an exit to what may be another rule, and then a wide one. Returns true for the former. */
static bool choose_otherwise(const struct list *l, struct rule *rule)
{
	struct ir_piece piece;
	struct ir_exit edge;
	u64 best = 0, score;
	struct key key;

	for_each_piece(piece, edge, l, rule) {
		const struct ir_block *to = ir_exit_target(edge);

		score = piece.end - piece.first;
		if (can_skip(l, to) && find_key(l, to, &key) < IR_MAX_KEYS)
			score += IR_NR_KEYS;
		if (score > best) {
			best = score;
			rule->otherwise = edge;
		}
	}
	return best > IR_NR_KEYS;
}

static void grow_tree(struct list *l, struct rule *rule)
{
	struct ir_block **blocks = l->blocks + rule->start, *top = blocks[0];
	struct key *key = &l->keys[rule->key], narrower;
	u32 i, which;

	top->mark = l->first_mark + (rule - l->rules);
	for (i = 0; i < rule->count && rejit_work(l->f->c, 8); i++) {
		rule->depth = blocks[i]->depth - top->depth + 1;
		for (which = 0; which < 2 && rule->depth < MAX_DEPTH; which++) {
			struct ir_block *b = blocks[i]->succ[which];

			if (b->nr_preds == 1 && can_skip(l, b) && read_forms(b, key, &narrower)) {
				*key = narrower;
				b->mark = top->mark;
				blocks[rule->count++] = b;
			}
		}
	}
}

static void collect_rules(struct list *l, struct ir_block *b)
{
	u32 nr_blocks = 0, index;
	struct rule *rule;
	struct key key;

	l->nr_rules = 0;
	l->nr_keys = 0;
	while ((index = find_key(l, b, &key)) < IR_MAX_KEYS) {
		l->keys[index] = key;
		l->nr_keys = max(l->nr_keys, index + 1);
		l->blocks[nr_blocks] = b;
		rule = &l->rules[l->nr_rules++];
		*rule = (struct rule){ nr_blocks, .count = 1, .key = index, .rank = IR_NO_RANK };
		grow_tree(l, rule);
		nr_blocks += rule->count;
		if (!choose_otherwise(l, rule))
			break;
		b = ir_exit_target(rule->otherwise);
	}
}

/* Drop the first rule whose key is seldom tested, and all after it. They may start other lists. */
static bool drop_rare_key(struct list *l)
{
	u32 nr_tests[IR_MAX_KEYS] = {}, kept = 0, i;
	struct rule *rule;

	for_each_rule(rule, l)
		nr_tests[rule->key] += rule->count;
	l->nr_keys = 0;
	for (; kept < l->nr_rules && nr_tests[l->rules[kept].key] >= MIN_TESTS; kept++)
		l->nr_keys = max_t(u32, l->nr_keys, l->rules[kept].key + 1);
	for (rule = l->rules + kept; rule < l->rules + l->nr_rules; rule++)
		for (i = 0; i < rule->count; i++)
			l->blocks[rule->start + i]->mark = 0;
	swap(l->nr_rules, kept);
	return l->nr_rules != kept;
}

/* Ranks are compared only between keys. With several, a later rule must never have a lower one. */
static u32 rank_of(struct list *l, const struct rule *rule, struct ir_exit edge)
{
	struct ir_dispatch *d = &l->dispatch;
	u32 rank = d->nr_ranks - min_t(u32, d->nr_ranks, l->nr_keys > 1 ? 1 : RANK_WINDOW);

	while (rank < d->nr_ranks && !ir_same_exit(d->outcomes[rank].exit, edge))
		rank++;
	if (rank == d->nr_ranks)
		d->outcomes[d->nr_ranks++] = (struct ir_outcome){ edge, rule - l->rules };
	d->outcomes[rank].last_rule = rule - l->rules;
	return rank;
}

static bool plan_tables(struct list *l)
{
	struct rule *last = &l->rules[l->nr_rules - 1], *rule;
	/* A test parts the keys in at most two places. */
	u32 capacity = 2 * (last->start + last->count) + l->nr_rules;
	u32 counts[IR_MAX_KEYS] = {}, i;
	struct ir_piece *pieces = rejit_new(l->f->c, PASS, struct ir_piece, l->nr_keys * capacity);
	struct ir_piece piece;
	struct ir_exit edge;

	l->dispatch = (struct ir_dispatch){
		.outcomes = rejit_new(l->f->c, PASS, struct ir_outcome, capacity + 1),
	};
	for_each_rule(rule, l) {
		for_each_piece(piece, edge, l, rule) {
			if (ir_same_exit(edge, rule->otherwise))
				continue;
			piece.rank = rank_of(l, rule, edge);
			ir_add_rank(&rule->rank, piece.rank);
			pieces[rule->key * capacity + counts[rule->key]++] = piece;
		}
	}
	if (l->f->c->error)
		return false;
	l->dispatch.missed = rank_of(l, last, last->otherwise);
	for (i = 0; i < l->nr_keys; i++)
		if (!ir_plan_ranking(l->f, &l->keys[i].ranking, pieces + i * capacity, counts[i],
				     l->dispatch.missed, l->dispatch.nr_ranks))
			return false;
	ir_find_bodies(l);
	return ir_group_outcomes(l->f, &l->dispatch);
}

/* A key that has few steps is tested against the same constants again and again. */
static bool tables_pay(const struct list *l)
{
	u32 branch_cost = l->f->c->target->can.fast_branches ? 1 : 2;
	u32 cost = branch_cost * fls64((l->dispatch.nr_groups - 1) / 2), saved = 0, i;
	const struct rule *rule;

	for (i = 0; i < l->nr_keys; i++) {
		if (l->keys[i].ranking.nr_steps < MIN_STEPS)
			return false;
		cost += ir_ranking_cost(&l->keys[i].ranking);
	}
	for_each_rule(rule, l)
		saved += branch_cost * rule->depth;
	return cost <= saved;
}

/* What the skipped blocks compute may be used later. Most of it dies, and the rest sinks again. */
static void hoist_arithmetic(struct list *l)
{
	const struct rule *last = &l->rules[l->nr_rules - 1];
	u32 i;

	ir_seek(l->f, l->blocks[0]->last);
	for (i = 1; i < last->start + last->count; i++)
		while (l->blocks[i]->first != l->blocks[i]->last && rejit_work(l->f->c, 1))
			ir_move(l->f, l->blocks[i]->first);
}

/* No rank is below 0, so if there is only one other, a key that finds 0 settles the matter. */
static void look_up(struct list *l)
{
	struct ir_function *f = l->f;
	struct ir_node *least = NULL, *ranks[IR_MAX_KEYS];
	u32 i;

	for (i = 0; i < l->nr_keys; i++) {
		if (least && l->dispatch.nr_ranks == 2 && !l->resumes) {
			ir_exit_if(f, least, &l->dispatch, 0);
			least = NULL;
		}
		ranks[i] = ir_find_rank(f, &l->keys[i].ranking,
					ir_compute_key(f, form_of(&l->keys[i])));
		least = ir_least(f, least, ranks[i]);
	}
	if (l->resumes)
		ir_search_until_match(l, ranks);
	else
		ir_dispatch(f, &l->dispatch, least);
}

/* The old edges stay until the new ones have copied their values. */
static void replace_list(struct list *l)
{
	struct ir_block *head = l->blocks[0], *after = head->next, *start, *b;
	struct ir_function *f = l->f;

	hoist_arithmetic(l);
	start = ir_block(f);
	if (!start)
		return;
	ir_seek_end(f, start);
	look_up(l);
	ir_keep_successor(f, head, 0);
	ir_cut(f, head, 0);
	ir_link(f, head, 0, start);
	for (b = head->next; b != after; b = b->next)
		b->mark = head->mark;
}

static bool only_returns(const struct ir_block *b)
{
	return b->first->op == IR_RETURN && b->nr_preds && !b->cold;
}

/* Where each rule has a return of its own, lead them all to one, so that their exits compare. */
static void merge_returns(struct ir_function *f)
{
	struct ir_node *model = NULL, *phis[2];
	struct ir_block *b, *common, *from;
	u32 count = 0, which, i;

	ir_for_each_block(b, f) {
		count += only_returns(b);
		model = only_returns(b) ? b->first : model;
	}
	ir_seek_end(f, f->entry);
	common = count >= MIN_TESTS ? ir_block(f) : NULL;
	if (!common)
		return;
	ir_seek_end(f, common);
	f->origin = model->origin;
	for (i = 0; i < model->nr_args; i++)
		phis[i] = ir_phi(f, common, model->arg[i]->type);
	ir_clone(f, model, phis);
	ir_for_each_block(b, f) {
		while (b != common && only_returns(b) && rejit_work(f->c, 2)) {
			from = b->preds[0];
			which = ir_edge_of(b, 0);
			ir_cut(f, from, which);
			ir_link(f, from, which, common);
			for (i = 0; i < model->nr_args && !f->c->error; i++)
				ir_set_arg(phis[i], from->slot[which], b->first->arg[i]);
		}
	}
	rejit_pass_sweep(f);
}

/*
 * Dominators go stale, but a new path is an old one less some marked blocks. So what
 * they say of unmarked blocks stays true.
 */
void rejit_pass_lists(struct ir_function *f)
{
	struct list *l = rejit_new(f->c, PASS, struct list, 1);
	struct ir_block *b;
	u32 i;

	ir_order(f);
	merge_returns(f);
	if (f->c->error || f->nr_blocks <= MIN_TESTS)
		return;
	l->f = f;
	l->first_mark = 1;
	l->blocks = rejit_new(f->c, PASS, struct ir_block *, f->nr_blocks);
	l->tests = rejit_new(f->c, PASS, struct ir_list_test, f->nr_blocks);
	l->rules = rejit_new(f->c, PASS, struct rule, f->nr_blocks);
	ir_for_each_block(b, f)
		b->mark = 0;
	for (i = 0; i < f->nr_blocks && rejit_work(f->c, 2); i++) {
		if (f->blocks[i]->mark)
			continue;
		collect_rules(l, f->blocks[i]);
		while (drop_rare_key(l))
			;
		if (l->nr_rules && plan_tables(l) && tables_pay(l))
			replace_list(l);
		l->first_mark += l->nr_rules;
	}
	if (f->reshaped)
		rejit_pass_sweep(f);
}
