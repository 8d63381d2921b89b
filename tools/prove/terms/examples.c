// SPDX-License-Identifier: GPL-2.0
/* New patterns, from values that the solver has found. */
#include "tools/prove/terms/terms.h"

u32 pattern_add(struct term *const *cone, u32 count)
{
	u32 number = pattern_new(), next = 0;

	for (u32 id = 0; id < terms.count; id++) {
		struct term *t = terms.all[id];

		if (next < count && cone[next] == t && cone[next++]->op == T_INPUT)
			pattern_choose(number, t);
		t->values[number] = evaluate(t, number);
	}
	return number;
}

static bool holds_in_trial(struct term *const *cone, u32 from, u32 count, const struct term *goal)
{
	for (u32 i = from; i < count; i++) {
		struct term *t = cone[i];

		t->values[TRIAL_PATTERN] = t->op == T_INPUT ? fit_input(t->value, t->mark) :
							      evaluate(t, TRIAL_PATTERN);
	}
	return value_in(goal, TRIAL_PATTERN);
}

u32 pattern_vary(struct term *const *cone, u32 count, const struct term *goal)
{
	u64 noise = mix(nr_added_patterns, 0);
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
