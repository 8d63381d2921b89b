// SPDX-License-Identifier: GPL-2.0
/* States: how they fork at a branch, and are merged again. */
#include "tools/prove/symex/symex.h"

struct state *state_new(struct side *side)
{
	struct state *s = new(struct state, 1);

	side->assumed = constant(1);
	side->cut_off = constant(0);
	s->side = side;
	s->path = new(struct path, 1);
	s->path->all = constant(1);
	for (u32 i = 0; i < NR_REGS; i++)
		s->regs[i] = wide_const(0);
	s->history = symbol(IN_WORD, SYM_HISTORY, 0);
	s->memory = memory_after(s->history);
	s->stack = new(struct cell, (side->stack_below + side->stack_above) / 4);
	return s;
}

static struct path *extend(struct path *parent, struct term *condition)
{
	struct path *path;

	if (is_const(condition))
		return condition->value ? parent : NULL;
	path = new(struct path, 1);
	*path = (struct path){ condition, term_and(parent->all, condition), parent,
			       parent->depth + 1 };
	return path;
}

struct state *state_fork(struct state *s, struct term *condition)
{
	struct state *other;

	condition = simplest(s, condition);
	if (is(condition, 0))
		return NULL;
	s->owns_stack = false;
	other = memcpy(new(struct state, 1), s, sizeof(*s));
	other->path = extend(s->path, condition);
	s->path = extend(s->path, term_not(condition));
	return other;
}

static void merge_into(struct state *s, struct term *is_first, const struct state *other)
{
	for (u32 i = 0; i < NR_REGS; i++)
		s->regs[i] = wide_choice(is_first, s->regs[i], other->regs[i]);
	for (u32 i = 0; i < NR_FLAGS; i++)
		s->flags[i] = s->flags[i] && other->flags[i] ?
			      term_choice(is_first, s->flags[i], other->flags[i]) : NULL;
	s->history = term_choice(is_first, s->history, other->history);
	s->memory = memory_choice(is_first, s->memory, other->memory);
	stack_merge(s, is_first, other);
	s->unrolled = max(s->unrolled, other->unrolled);
}

/* A state on its way up the tree of paths: it is reached if @path and @rest hold. */
struct climber {
	struct state *state;
	struct path *path;
	struct term *rest;
	struct term *branch;	/* by which it last climbed, if that alone tells it apart */
};

static void climb(struct climber *c)
{
	c->branch = c->path->last;
	c->rest = term_and(c->path->last, c->rest);
	c->path = c->path->parent;
}

/*
 * States are merged where their paths forked, by the condition of that branch alone. That
 * gives the very choice that a conditional move would.
 */
struct state *states_merge(struct states *list)
{
	struct climber *all, *end, *deepest, *c;
	u32 count = list->count;

	list->count = 0;
	if (count < 2)
		return count ? list->all[0] : NULL;
	all = new(struct climber, count);
	for (end = all; end < all + count; end++)
		*end = (struct climber){ list->all[end - all], list->all[end - all]->path,
					 constant(1) };
	while (end > all + 1) {
		for (deepest = c = all; c < end; c++)
			if (c->path->depth > deepest->path->depth)
				deepest = c;
		if (!deepest->path->depth)
			give_up("a fault of the prover's own: two states have one path");
		climb(deepest);
		for (c = all; c < end && (c == deepest || c->path != deepest->path); c++)
			;
		if (c == end)
			continue;
		merge_into(c->state, c->branch == term_not(deepest->branch) ? c->branch : c->rest,
			   deepest->state);
		c->rest = term_or(c->rest, deepest->rest);
		c->branch = NULL;
		*deepest = *--end;
	}
	all->state->path = extend(all->path, all->rest);
	return all->state->path ? all->state : NULL;
}

void state_join(struct state *s, struct state *other)
{
	struct states both = {};

	states_add(&both, s);
	states_add(&both, other);
	other = states_merge(&both);
	if (other)
		*s = *other;
	else
		s->path = NULL;
}
