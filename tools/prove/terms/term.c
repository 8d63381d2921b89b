// SPDX-License-Identifier: GPL-2.0
/* The table in which each term is made once. */
#include "tools/prove/terms/terms.h"

#define NR_BUCKETS	(1 << 17)
#define MAX_ENTRIES	8192

static struct term **buckets;

void table_reset(void)
{
	terms = (struct terms){};
	buckets = new(struct term *, NR_BUCKETS);
}

static bool matches(const struct term *t, const struct term *like)
{
	if (t->op != like->op || t->value != like->value || t->nr_args != like->nr_args)
		return false;
	for (u32 i = 0; i < t->nr_args; i++)
		if (t->args[i] != like->args[i])
			return false;
	return !t->parts || !memcmp(t->parts, like->parts, t->nr_args * sizeof(*t->parts));
}

static void *copy_of(const void *data, size_t size)
{
	return data ? memcpy(pool_alloc(size), data, size) : NULL;
}

static void enter(struct term *t)
{
	bool rearranges = t->op == T_BITS || t->op == T_EQ || t->op == T_LTU;

	t->id = terms.count;
	t->range = (struct range){ U32_MAX, 0, U32_MAX };
	t->undef = t->op == T_INPUT && t->value == IN_UNDEF;
	t->tainted = t->undef;
	t->on_stack = t->op == T_INPUT && is_stack_pointer(t->value);
	for (u32 i = 0; i < t->nr_args; i++) {
		t->undef |= t->args[i]->undef && t->op != T_CHOICE && t->op != T_INPUT;
		t->tainted |= t->args[i]->tainted && t->op != T_INPUT;
		t->on_stack |= t->args[i]->on_stack && t->op == T_CHOICE;
		t->novel |= t->args[i]->novel;
	}
	t->novel = terms.for_machine && (t->novel || !rearranges);
	if (t->op == T_CHOICE && t->args[1]->nr_entries && t->args[2]->nr_entries &&
	    t->args[1]->nr_entries + t->args[2]->nr_entries <= MAX_ENTRIES)
		t->nr_entries = t->args[1]->nr_entries + t->args[2]->nr_entries;
	work.steps += NR_RANDOM_PATTERNS;
	t->values = new(u32, MAX_PATTERNS);
	for (u32 pattern = 0; pattern < nr_patterns; pattern++)
		t->values[pattern] = evaluate(t, pattern);
	push(terms.all, terms.count) = t;
}

struct term *term_node(enum term_op op, u32 value, u32 nr_args, struct term *const *args,
		       const struct part *parts)
{
	const struct term like = { op, value, 0, nr_args, (void *)args, (void *)parts };
	u64 hash = mix(op, value);
	struct term **bucket, *t;

	work.steps += op != T_CONST;
	for (u32 i = 0; i < nr_args; i++)
		hash = mix(hash, (uintptr_t)args[i] + (parts ? parts[i].mask : 0));
	bucket = &buckets[(hash >> 32) % NR_BUCKETS];
	for (t = *bucket; t && !matches(t, &like); t = t->next)
		;
	if (t) {
		t->novel &= terms.for_machine;
		return t;
	}

	t = copy_of(&like, sizeof(like));
	t->args = copy_of(args, nr_args * sizeof(*args));
	t->parts = copy_of(parts, nr_args * sizeof(*parts));
	t->range = (struct range){ value, value, value };
	t->nr_entries = op == T_CONST;
	if (op != T_CONST)
		enter(t);
	t->next = *bucket;
	*bucket = t;
	return t;
}

struct term *constant(u32 value)
{
	return term_node(T_CONST, value, 0, NULL, NULL);
}

struct term *term_input(enum input input, struct term *a, struct term *b, struct term *c)
{
	const struct range *range = &input_ranges[input];

	if (terms.oracle)
		return constant(terms.oracle(input, (u32 []){ a->value, b->value, c->value }));
	return term_bound(term_node(T_INPUT, input, 3, (struct term *[]){ a, b, c }, NULL),
			  range->bits, range->min, range->max);
}

struct term *choice_node(struct term *c, struct term *a, struct term *b)
{
	return term_bound(term_node(T_CHOICE, 0, 3, (struct term *[]){ c, a, b }, NULL),
			  a->range.bits | b->range.bits, min(a->range.min, b->range.min),
			  max(a->range.max, b->range.max));
}

/* A wrong bound would be a wrong proof, so each is tried on the patterns. */
struct term *term_bound(struct term *t, u32 bits, u32 least, u32 most)
{
	struct range *range = &t->range;

	range->min = max(range->min, least);
	range->max = min(min(range->max, most), range->bits & bits);
	range->bits &= bits & (BIT_ULL(fls64(range->max)) - 1);
	for (u32 pattern = 0; pattern < NR_RANDOM_PATTERNS; pattern++) {
		u32 value = value_in(t, pattern);

		if (value < range->min || value > range->max || value & ~range->bits)
			give_up("a fault of the prover's own: a bound on operation %d", t->op);
	}
	return range->min == range->max ? constant(range->min) : t;
}
