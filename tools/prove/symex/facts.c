// SPDX-License-Identifier: GPL-2.0
/* What a run knows of its values, what it assumes, and what it finds wrong. */
#include "tools/prove/symex/symex.h"

/* How many of the latest branches may decide a choice that a register holds. */
#define RECENT_BRANCHES	16

struct term *symbol(enum input kind, enum symbol which, u32 index)
{
	return term_input(kind, constant(which), constant(index), constant(0));
}

struct wide symbol_word(const struct state *s, enum input kind, enum symbol which, u32 index)
{
	struct term *hi = symbol(kind == IN_UNDEF ? IN_UNDEF : IN_WORD, which, 2 * index + 1);

	return as_word(s, (struct wide){ symbol(kind, which, 2 * index), hi });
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
	t->is_candidate |= !s->side->reference && !is_const(t);
	return s->side->substitute && t->novel ? s->side->substitute(s, t) : t;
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

void fault(struct state *s, struct term *condition, const char *fmt, ...)
{
	struct fault *fault;
	va_list args;

	if (is(condition, 0))
		return;
	fault = &push(s->side->faults, s->side->nr_faults);
	fault->when = term_and(s->path->all, condition);
	va_start(args, fmt);
	vsnprintf(fault->text, sizeof(fault->text), fmt, args);
	va_end(args);
	if (!s->side->reference)
		give_up("the verifier would refuse it: instruction %u %s", s->at, fault->text);
	rejit_append(fault->text, sizeof(fault->text), ", at offset %#x", s->at);
}

void fault_of_kind(struct state *s, enum fault_kind kind, const char *text)
{
	fault(s, constant(1), "%s", text);
	s->side->faults[s->side->nr_faults - 1].kind = kind;
}
