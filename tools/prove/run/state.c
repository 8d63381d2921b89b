// SPDX-License-Identifier: GPL-2.0
/* States: how they part at a branch, and become one again. */
#include "tools/prove/run/run.h"

/* How many of the latest branches may decide a choice that a register holds. */
#define RECENT_BRANCHES	16

struct term *named(enum input input, enum name name, u32 index)
{
	return term_input(input, constant(name), constant(index), constant(0));
}

struct wide named_word(const struct state *s, enum input input, enum name name, u32 index)
{
	struct term *hi = named(input == IN_JUNK ? IN_JUNK : IN_WORD, name, 2 * index + 1);

	return as_word(s, (struct wide){ named(input, name, 2 * index), hi });
}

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
	s->history = named(IN_WORD, NAME_HISTORY, 0);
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

struct state *state_split(struct state *s, struct term *condition)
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
	s->doubts = max(s->doubts, other->doubts);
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
 * States are merged where their paths parted, by the condition of that branch alone. That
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

void state_absorb(struct state *s, struct state *other)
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

/* @condition, or its value if a recent branch has tested it. */
static struct term *recall(const struct state *s, struct term *condition)
{
	struct term *inverse = term_not(condition);
	const struct path *path = s->path;

	for (u32 i = 0; i < RECENT_BRANCHES && path->depth; i++, path = path->parent)
		if (path->last == condition || path->last == inverse)
			return constant(path->last == condition);
	return condition;
}

struct term *simplest(const struct state *s, struct term *t)
{
	while (t->op == T_CHOICE && is_const(recall(s, t->args[0])))
		t = t->args[recall(s, t->args[0])->value ? 1 : 2];
	if (!is_const(t) && is_condition(t))
		t = recall(s, t);
	t->named |= !s->side->reference && !is_const(t);
	return s->side->settle && t->novel ? s->side->settle(s, t) : t;
}

struct wide read_register(struct state *s, u32 reg, u32 width)
{
	struct wide *value = &s->regs[reg];

	value->lo = simplest(s, value->lo);
	if (width == 32)
		return widen(value->lo);
	value->hi = simplest(s, value->hi);
	return *value;
}

/* Only the bytecode's side decides what is assumed. */
void assume(struct state *s, struct term *condition, enum assumption why)
{
	struct side *side = s->side;

	side->assumptions |= BIT(why);
	if (!side->reference)
		side->assumed = term_and(side->assumed, term_or(term_not(s->path->all), condition));
}

struct fault *fault(struct state *s, struct term *condition, const char *fmt, ...)
{
	struct fault *fault;
	va_list args;

	if (is(condition, 0))
		return NULL;
	fault = &push(s->side->faults, s->side->nr_faults);
	fault->guard = term_and(s->path->all, condition);
	va_start(args, fmt);
	vsnprintf(fault->text, sizeof(fault->text), fmt, args);
	va_end(args);
	if (!s->side->reference)
		give_up("the verifier would refuse it: instruction %u %s", s->at, fault->text);
	rejit_append(fault->text, sizeof(fault->text), ", at offset %#x", s->at);
	return fault;
}
