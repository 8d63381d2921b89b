// SPDX-License-Identifier: GPL-2.0
/*
 * Patterns suggest which terms are equal, and disprove what is not. Each is a function from
 * an input and its arguments to a value: a few that the solver chose, and otherwise a hash.
 */
#include "tools/prove/terms/terms.h"

/* The last is only for trying values out. Of the rest, the oldest found ones make way. */
#define TRIAL	(MAX_PATTERNS - 1)

struct choice {
	u64 key;
	u32 value;
};

static struct pattern {
	u32 seed;
	u32 count;
	struct choice *choices;
} patterns[MAX_PATTERNS];

u32 nr_patterns;
static u32 nr_added;
static u64 noise;

void patterns_reset(void)
{
	for (nr_patterns = 0; nr_patterns < NR_RANDOM_PATTERNS; nr_patterns++)
		patterns[nr_patterns] = (struct pattern){ nr_patterns };
	nr_added = 0;
	noise = 0;
}

static u64 key_of(enum input input, const u32 *args)
{
	return mix(mix(mix(input + 1, args[0]), args[1]), args[2]);
}

static u32 fit(enum input input, u32 value)
{
	const struct range *range = &input_ranges[input];

	return min(max(value & range->bits, range->min), range->max);
}

/* Carries and equalities need bytes that are all zeros or all ones, so some seeds favour those. */
static u32 make_up(u32 seed, enum input input, u64 key)
{
	u64 hash = mix(mix(key, seed), 0);

	if (input == IN_BYTE && (hash & 3) < seed % 4)
		return (hash >> 2 & 3) < seed / 4 % 4 ? U8_MAX : 0;
	return fit(input, hash >> 32);
}

u32 pattern_input(u32 number, u32 salt, enum input input, const u32 *args)
{
	const struct pattern *pattern = &patterns[number];
	u64 key = key_of(input, args);

	if (salt && input >= IN_JUNK)
		return make_up(pattern->seed, input, key + salt);
	for (u32 i = 0; i < pattern->count; i++)
		if (pattern->choices[i].key == key)
			return pattern->choices[i].value;
	return make_up(pattern->seed, input, key);
}

/* If two inputs turn out to have the same arguments, the first choice is the one that is found. */
static void choose(u32 number, const struct term *input)
{
	struct pattern *pattern = &patterns[number];
	u32 args[3];

	for (u32 i = 0; i < ARRAY_SIZE(args); i++)
		args[i] = value_in(input->args[i], number);
	push(pattern->choices, pattern->count) =
		(struct choice){ key_of(input->value, args), fit(input->value, input->mark) };
}

u32 pattern_add(struct term *const *cone, u32 count)
{
	u32 number = NR_RANDOM_PATTERNS + nr_added++ % (TRIAL - NR_RANDOM_PATTERNS), next = 0;

	patterns[number] = (struct pattern){ 4 * (NR_RANDOM_PATTERNS + nr_added) };
	nr_patterns = max(nr_patterns, number + 1);
	for (u32 id = 0; id < terms.count; id++) {
		struct term *t = terms.all[id];

		if (next < count && cone[next] == t && cone[next++]->op == T_INPUT)
			choose(number, t);
		t->values[number] = evaluate(t, number);
	}
	return number;
}

static bool holds_in_trial(struct term *const *cone, u32 from, u32 count, const struct term *goal)
{
	for (u32 i = from; i < count; i++)
		cone[i]->values[TRIAL] = cone[i]->op == T_INPUT ? fit(cone[i]->value, cone[i]->mark) :
								  evaluate(cone[i], TRIAL);
	return value_in(goal, TRIAL);
}

u32 pattern_vary(struct term *const *cone, u32 count, const struct term *goal)
{
	u32 stale = 0;

	for (u32 i = 0; i < count; i++) {
		u32 before = cone[i]->mark, bits = U32_MAX;

		for (u32 tries = 0; cone[i]->op == T_INPUT && tries < 3; tries++) {
			noise = mix(noise, i);
			bits &= noise >> 32;
			cone[i]->mark = before ^ bits;
			if (holds_in_trial(cone, stale, count, goal))
				break;
			cone[i]->mark = before;
			stale = i;
		}
	}
	return pattern_add(cone, count);
}
