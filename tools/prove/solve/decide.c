// SPDX-License-Identifier: GPL-2.0
/*
 * Two terms that are equal mostly differ only near their tops. So the solver is first shown
 * a window in which what they share is cut off and left a variable, then ever more, and at
 * last everything. What is impossible in a window is impossible; what is possible counts only
 * once a pattern shows it.
 */
#include "tools/prove/solve/solve.h"

#define UNLIMITED	(1 << 30)
#define ABSENT		(-UNLIMITED)
#define CUT		(-1)

enum reach { FROM_A = BIT(0), FROM_B = BIT(1), FROM_BOTH = FROM_A | FROM_B };

/* How far a window goes into what is shared, and which inputs' arguments it has. */
static const struct level {
	int depth;
	bool all_inputs;
	bool is_exact;
} levels[] = {
	{ 0 }, { 2 }, { 6 }, { UNLIMITED }, { UNLIMITED, true }, { UNLIMITED, true, true },
};

static int cost_of(const struct term *t)
{
	if (t->op == T_BITS || t->op == T_EQ || t->op == T_LTU ||
	    (is_condition(t) && t->op != T_INPUT))
		return 0;
	return is_product(t) || is_quotient(t) ? 3 : 1;
}

static void mark_reach(const struct query *q, struct term *lemmas)
{
	for (u32 id = 0; id < terms.count; id++) {
		terms.all[id]->reach = 0;
		terms.all[id]->budget = ABSENT;
	}
	if (!q->a)
		return;
	q->a->reach |= FROM_A;
	q->b->reach |= FROM_B;
	lemmas->reach |= FROM_B;
	for (u32 id = terms.count; id--;) {
		const struct term *t = terms.all[id];

		for (u32 i = 0; t->reach && i < t->nr_args; i++)
			t->args[i]->reach |= t->reach;
	}
}

/* Returns a bit for each input that the machine's code reads with arguments of its own. */
static u32 open_terms(struct window *w, const struct level *level, u32 inputs)
{
	u32 novel_inputs = 0;

	w->goal->budget = UNLIMITED;
	w->lemmas->budget = UNLIMITED;
	for (u32 id = terms.count; id--;) {
		struct term *t = terms.all[id];
		bool is_shared = t->reach ? t->reach == FROM_BOTH : id < terms.nr_bytecode;

		if (t->budget == ABSENT)
			continue;
		if (is_shared)
			t->budget = min(t->budget, level->depth);
		if (t->op == T_INPUT && t->novel && !is_shared)
			novel_inputs |= BIT(t->value);
		if (t->op == T_INPUT && !level->all_inputs &&
		    (is_shared || !(inputs & BIT(t->value))))
			t->budget = CUT;
		else if (is_shared || id < terms.nr_bytecode)
			t->budget = max(t->budget - cost_of(t), CUT);
		for (u32 i = 0; t->budget >= 0 && i < t->nr_args; i++) {
			struct term *arg = t->args[i];

			arg->budget = max(arg->budget, arg->reach && arg->reach != FROM_BOTH ?
						       UNLIMITED : t->budget);
		}
	}
	return novel_inputs;
}

static struct window open_window(const struct query *q, const struct level *level,
				 struct term *lemmas)
{
	static struct term **cone;
	struct window w = { q->goal, lemmas, .is_whole = true };
	u32 inputs;

	mark_reach(q, lemmas);
	inputs = open_terms(&w, level, 0);
	if (inputs && !level->all_inputs)
		open_terms(&w, level, inputs);
	cone = reallocarray(cone, terms.count, sizeof(*cone));
	if (!cone)
		give_up("it takes too much memory");
	w.cone = cone;
	for (u32 id = 0; id < terms.count; id++) {
		struct term *t = terms.all[id];

		if (t->budget == ABSENT)
			continue;
		w.cone[w.count++] = t;
		w.nr_open += t->budget >= 0;
		w.is_whole &= t->budget >= 0 || t->op == T_INPUT;
		w.is_exact |= level->is_exact && is_hard(t);
	}
	return w;
}

static struct window open_with_lemmas(const struct query *q, const struct level *level)
{
	struct window w = open_window(q, level, constant(1));
	struct term *lemmas = constant(1);

	for (u32 i = 0; i < w.count; i++)
		if (is_quotient(w.cone[i]) && w.cone[i]->budget >= 0 && !w.is_exact)
			lemmas = term_and(lemmas, division_lemma(w.cone[i], &w));
	return is(lemmas, 1) ? w : open_window(q, level, lemmas);
}

static bool has_example(struct query *q)
{
	for (q->pattern = 0; q->pattern < nr_patterns; q->pattern++)
		if (value_in(q->goal, q->pattern))
			return true;
	return false;
}

enum sat_result decide(struct query *q)
{
	struct window last = {};

	if (is(q->goal, 0))
		return UNSAT;
	if (is(q->goal, 1) || (!q->nr_examples && has_example(q)))
		return SAT;
	for (const struct level *level = levels; level < levels + ARRAY_SIZE(levels); level++) {
		struct window w;
		enum sat_result result;

		if (q->nr_examples && level->depth < UNLIMITED)
			continue;
		w = open_with_lemmas(q, level);
		if (last.count && w.nr_open == last.nr_open && w.is_exact == last.is_exact)
			continue;
		last = w;
		result = ask(&w, q->seconds);
		if (result != SAT)
			return result;
		if (!w.is_whole)
			continue;
		q->pattern = pattern_add(w.cone, w.count);
		if (!value_in(q->goal, q->pattern))
			continue;
		for (u32 i = 0; i < q->nr_examples; i++)
			pattern_vary(w.cone, w.count, q->goal);
		return SAT;
	}
	return UNDECIDED;
}
