// SPDX-License-Identifier: GPL-2.0
/*
 * One form for all that only moves bits about: shifts and rotations by constants, masks,
 * fields, byte swaps, the joining of bytes into words, and XOR.
 */
#include "tools/prove/terms/terms.h"

#define MAX_PARTS	48

/* The parts are in the order of their terms and rotations, and no two have the same. */
struct draft {
	u32 constant;
	u32 count;
	struct term *args[2 * MAX_PARTS];
	struct part parts[2 * MAX_PARTS];
};

static void add_term(struct draft *draft, struct term *t, u32 rotation, u32 mask);

/* @t chooses between constants. Change those instead. */
static struct term *change_arms(struct term *t, u32 rotation, u32 mask, u32 flip)
{
	struct term *then = constant((rol32(t->args[1]->value, rotation) & mask) ^ flip);
	struct term *otherwise = constant((rol32(t->args[2]->value, rotation) & mask) ^ flip);

	if (then == otherwise)
		return then;
	if (is_condition(then) && is_condition(otherwise))
		return term_xor(t->args[0], otherwise);
	return choice_node(t->args[0], then, otherwise);
}

static void add_part(struct draft *draft, struct term *t, u32 rotation, u32 mask)
{
	u32 at = 0;

	mask &= rol32(t->range.bits, rotation);
	if (chooses_constant(t) && (rotation || mask != t->range.bits)) {
		add_term(draft, change_arms(t, rotation, mask, 0), 0, U32_MAX);
		return;
	}
	while (at < draft->count &&
	       (draft->args[at]->id < t->id ||
		(draft->args[at] == t && draft->parts[at].rotation < rotation)))
		at++;
	if (at < draft->count && draft->args[at] == t && draft->parts[at].rotation == rotation) {
		draft->parts[at].mask ^= mask;
		return;
	}
	if (draft->count == ARRAY_SIZE(draft->args))
		give_up("an XOR has too many parts");
	for (u32 i = draft->count++; i > at; i--) {
		draft->args[i] = draft->args[i - 1];
		draft->parts[i] = draft->parts[i - 1];
	}
	draft->args[at] = t;
	draft->parts[at] = (struct part){ rotation, mask };
}

static void add_term(struct draft *draft, struct term *t, u32 rotation, u32 mask)
{
	if (!is_const(t) && (t->op != T_BITS || t->nr_args >= MAX_PARTS)) {
		add_part(draft, t, rotation, mask);
		return;
	}
	draft->constant ^= rol32(t->value, rotation) & mask;
	for (u32 i = 0; i < t->nr_args; i++)
		add_part(draft, t->args[i], (t->parts[i].rotation + rotation) % 32,
			 rol32(t->parts[i].mask, rotation) & mask);
}

static bool are_disjoint(const struct part *parts, u32 count)
{
	u32 seen = 0;

	for (u32 i = 0; i < count; seen |= parts[i++].mask)
		if (seen & parts[i].mask)
			return false;
	return true;
}

bool parts_are_disjoint(const struct term *t)
{
	return t->op == T_BITS && are_disjoint(t->parts, t->nr_args);
}

/* Parts that share no bit are also a sum. A lone field at bit 0 is an atom of such sums. */
static struct sum *as_sum(const struct draft *draft)
{
	struct sum *sum = sum_of(constant(draft->constant));

	if (!are_disjoint(draft->parts, draft->count))
		return NULL;
	for (u32 i = 0; i < draft->count && sum; i++) {
		u32 shift = draft->parts[i].rotation, mask = draft->parts[i].mask;
		u32 flipped = draft->constant & mask;
		struct term *atom = draft->args[i];

		if (flipped && flipped != mask)
			return NULL;
		if (mask != atom->range.bits << shift) {
			if (draft->count == 1 && !draft->constant && mask & 1)
				return NULL;
			atom = term_rotate(atom, shift - __ffs64(mask), mask >> __ffs64(mask));
			shift = __ffs64(mask);
		}
		sum = sum_combine(1, sum, (flipped ? -1LL : 1LL) * BIT_ULL(shift), sum_of(atom));
	}
	return sum;
}

static struct term *finish(struct draft *draft)
{
	u32 count = 0, varying = 0, most = U32_MAX;
	const struct part *first = draft->parts;
	struct sum *sum;
	struct term *t;

	for (u32 i = 0; i < draft->count; i++) {
		draft->args[count] = draft->args[i];
		draft->parts[count] = draft->parts[i];
		varying |= draft->parts[i].mask;
		count += !!draft->parts[i].mask;
	}
	draft->count = count;
	if (!count)
		return constant(draft->constant);
	t = draft->args[0];
	if (count == 1 && chooses_constant(t))
		return change_arms(t, first->rotation, varying, draft->constant);
	if (count == 1 && !draft->constant && !first->rotation && varying == t->range.bits)
		return t;
	if (count == 1 && !draft->constant && !((u64)varying >> (first->rotation ?: 32)))
		most = t->range.max >> -first->rotation % 32;

	sum = as_sum(draft);
	t = sum_find(sum) ?:
	    sum_claim(sum, term_node(T_BITS, draft->constant, count, draft->args, draft->parts));
	return term_bound(t, varying | draft->constant, draft->constant & ~varying, most);
}

static struct term *rotate_and_flip(struct term *a, u32 left, u32 mask, struct term *flip)
{
	struct draft draft;
	struct term *t;

	if (is_const(a) && is_const(flip))
		return constant((rol32(a->value, left) & mask) ^ flip->value);
	draft.constant = 0;
	draft.count = 0;
	add_term(&draft, a, left % 32, mask);
	add_term(&draft, flip, 0, U32_MAX);
	t = finish(&draft);
	for (u32 i = 0; i < NR_RANDOM_PATTERNS; i++)
		if (value_in(t, i) != ((rol32(value_in(a, i), left) & mask) ^ value_in(flip, i)))
			give_up("a fault of the prover's own: a rule for bits");
	return t;
}

struct term *term_xor(struct term *a, struct term *b)
{
	if (is(a, 0) || is(b, 0))
		return is(a, 0) ? b : a;
	return rotate_and_flip(a, 0, U32_MAX, b);
}

struct term *term_rotate(struct term *a, u32 left, u32 mask)
{
	if (!(left % 32) && !(a->range.bits & ~mask))
		return a;
	return rotate_and_flip(a, left, mask, constant(0));
}
