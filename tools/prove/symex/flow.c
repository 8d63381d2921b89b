// SPDX-License-Identifier: GPL-2.0
/*
 * The order of execution. A state waits at its instruction until no other can still get
 * there: a loop is finished before what follows it, and each round before the next.
 * The order only decides how well states merge, and never what they compute.
 */
#include "tools/prove/symex/symex.h"

/* The search recurses once for each instruction on a path. */
#define MAX_LENGTH	30000
#define MAX_ROUNDS	100000

/* The times at which Tarjan's search found it, left it, and left its loop. All start at 0. */
struct vertex {
	u32 found;
	u32 left;
	u32 loop;
};

void graph_init(struct graph *graph, u32 size, void *data,
		u32 (*successors)(void *data, u32 at, u32 *next))
{
	*graph = (struct graph){ data, successors, new(struct vertex, size), new(u32, size) };
}

/* Returns the earliest vertex that is reached from @at, and whose loop is not yet complete. */
static u32 search(struct graph *g, u32 at, u32 length)
{
	struct vertex *v = &g->vertices[at];
	u32 next[2], count, earliest;

	if (v->found)
		return v->loop ? U32_MAX : v->found;
	if (length == MAX_LENGTH)
		give_up("it has a path of more than %d instructions", MAX_LENGTH);
	v->found = ++g->clock;
	earliest = v->found;
	g->stack[g->depth++] = at;
	count = g->successors(g->data, at, next);
	for (u32 i = 0; i < count; i++)
		earliest = min(earliest, search(g, next[i], length + 1));
	v->left = ++g->clock;
	while (earliest == v->found && !v->loop)
		g->vertices[g->stack[--g->depth]].loop = v->left;
	return earliest;
}

void enter_at(struct activation *a, struct state *s, u32 at)
{
	if (!s)
		return;
	search(a->graph, at, 0);
	s->at = at;
	s->round = 0;
	s->unrolled = 0;
	states_add(&a->waiting, s);
}

/* The bytecode's loops are cut off at the bound. The machine's must then end soon after. */
static bool may_go_round(struct state *s)
{
	struct side *side = s->side;
	u32 expected = side->reference ? side->reference->most_rounds : 0;

	s->unrolled += s->path->all != s->at_last_round && !terms.oracle;
	s->at_last_round = s->path->all;
	side->most_rounds = max(side->most_rounds, ++s->round);
	if (!side->reference) {
		if (s->round > MAX_ROUNDS)
			give_up("a loop goes round more than %d times", MAX_ROUNDS);
		if (s->unrolled > side->bound)
			side->cut_off = term_or(side->cut_off, s->path->all);
		return s->unrolled <= side->bound;
	}
	if (s->round > (terms.oracle ? 1000 : 2) * (expected + 2)) {
		fault(s, constant(1), "goes round a loop that the bytecode has left");
		return false;
	}
	return s->round <= expected || !side->is_infeasible || !side->is_infeasible(s);
}

void go_to(struct activation *a, struct state *s, u32 at)
{
	const struct vertex *from, *to = &a->graph->vertices[at];

	if (!s || !s->path)
		return;
	from = &a->graph->vertices[s->at];
	if (to->loop != from->loop) {
		enter_at(a, s, at);
	} else if (to->left < from->left || may_go_round(s)) {
		s->at = at;
		states_add(&a->waiting, s);
	}
}

static bool comes_before(const struct graph *g, const struct state *s, const struct state *t)
{
	const struct vertex *v = &g->vertices[s->at], *w = &g->vertices[t->at];

	if (v->loop != w->loop)
		return v->loop > w->loop;
	return s->round != t->round ? s->round < t->round : v->left > w->left;
}

static struct state *take_next(struct activation *a, struct states *meeting)
{
	struct states *waiting = &a->waiting;
	const struct state *first = waiting->all[0];
	u32 kept = 0;

	for (u32 i = 1; i < waiting->count; i++)
		if (comes_before(a->graph, waiting->all[i], first))
			first = waiting->all[i];
	for (u32 i = 0; i < waiting->count; i++) {
		struct state *s = waiting->all[i];

		if (comes_before(a->graph, first, s))
			waiting->all[kept++] = s;
		else
			states_add(meeting, s);
	}
	waiting->count = kept;
	return states_merge(meeting);
}

struct state *run_activation(struct activation *a)
{
	struct states meeting = {};

	while (a->waiting.count) {
		struct state *s = take_next(a, &meeting);

		work.steps += 1 + a->waiting.count / 16;
		if (s)
			a->step(a, s);
	}
	return states_merge(&a->returned);
}
