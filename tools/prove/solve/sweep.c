// SPDX-License-Identifier: GPL-2.0
/*
 * Whenever the machine's code uses a value that the bytecode has not computed in the same
 * way, the patterns suggest one of the bytecode's that it may equal. If the solver proves
 * that, the bytecode's term takes its place. So the two sides never drift far apart, and a
 * long hash function is proved a step at a time.
 */
#include "tools/prove/solve/solve.h"

#define SECONDS_EACH	2
#define MAX_TRIES	2
#define MAX_CANDIDATES	4
/* On fewer patterns than this, too many terms agree by chance. */
#define MIN_EXAMPLES	3

static struct {
	struct term *assumed;
	double until;
	struct term **candidates;
	u32 nr_candidates;
} sweep;

void sweep_begin(struct term *assumed, double until)
{
	terms.nr_bytecode = terms.count;
	sweep = (typeof(sweep)){ assumed, until };
	for (u32 id = terms.count; id--;)
		if (terms.all[id]->is_candidate && !terms.all[id]->on_stack)
			push(sweep.candidates, sweep.nr_candidates) = terms.all[id];
}

static u32 find_examples(const struct term *condition, u32 *examples)
{
	u32 count = 0;

	for (u32 pattern = 0; pattern < nr_patterns; pattern++)
		if (value_in(condition, pattern))
			examples[count++] = pattern;
	return count;
}

static bool agree(const struct term *a, const struct term *b, const u32 *examples, u32 count)
{
	while (count && value_in(a, examples[count - 1]) == value_in(b, examples[count - 1]))
		count--;
	return !count;
}

/* A term that equals @t in every pattern in which @given holds, and is not among @tried. */
static struct term *suggest(struct term *t, const struct term *given, struct term *const *tried)
{
	u32 examples[MAX_PATTERNS], count = find_examples(given, examples);
	struct term *always;

	if (count < MIN_EXAMPLES)
		return NULL;
	always = constant(value_in(t, *examples));
	/* A carry that seldom happens is not worth asking about. */
	if (is_condition(t) && agree(t, always, examples, count))
		return NULL;
	for (u32 i = 0; i <= sweep.nr_candidates; i++) {
		struct term *candidate = i ? sweep.candidates[i - 1] : always;
		struct term *const *old = tried;

		while (*old && *old != candidate)
			old++;
		if (!*old && agree(t, candidate, examples, count))
			return candidate;
	}
	return NULL;
}

static struct term *find_equal(struct term *t, struct term *given)
{
	struct term *tried[MAX_CANDIDATES + 1] = {};

	for (u32 i = 0; i < MAX_CANDIDATES && (tried[i] = suggest(t, given, tried)); i++) {
		struct query q = { term_and(given, term_not(term_eq(t, tried[i]))), t, tried[i],
				      SECONDS_EACH };
		enum sat_result result = decide(&q);

		if (result != SAT)
			return result == UNSAT ? tried[i] : NULL;
	}
	return NULL;
}

static void cover(struct term *condition)
{
	struct query q = { condition, .seconds = SECONDS_EACH, .nr_examples = MIN_EXAMPLES + 1 };
	u32 examples[MAX_PATTERNS];

	if (condition->uncovered || find_examples(condition, examples) >= MIN_EXAMPLES)
		return;
	decide(&q);
	condition->uncovered = find_examples(condition, examples) < MIN_EXAMPLES;
}

struct term *substitute(const struct state *s, struct term *t)
{
	struct term *given;

	if (t->same || t->undef || t->on_stack || t->tries == MAX_TRIES || now() > sweep.until)
		return t->same ?: t;
	if (!t->tries++)
		t->same = find_equal(t, constant(1));
	given = term_and(sweep.assumed, s->path->all);
	if (t->same || is_const(given))
		return t->same ?: t;
	cover(given);
	return find_equal(t, given) ?: t;
}

bool is_infeasible(const struct state *s)
{
	struct query q = { term_and(sweep.assumed, s->path->all), .seconds = SECONDS_EACH };

	return now() < sweep.until && decide(&q) == UNSAT;
}
