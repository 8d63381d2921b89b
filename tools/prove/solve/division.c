// SPDX-License-Identifier: GPL-2.0
/*
 * Division by a constant d, which compilers do by multiplying. No solver of bit vectors
 * finds out in time that this is right, but over the integers it is one line.
 *
 * Let M * d = 2^p + e, with 0 < e <= d. Then x * M / 2^p = x / d + x * e / (d * 2^p). If
 * x * e < 2^p, the last part is less than 1 / d, too little to reach the next whole number.
 * So floor(x * M / 2^p) = floor(x / d) for all x below 2^k, if e <= 2^(p - k).
 *
 * The code's constants only say which p is worth trying.
 */
#include "tools/prove/solve/solve.h"

/* @x is the dividend without the @skipped low bits that are zero in the divisor. */
struct attempt {
	const struct window *w;
	struct wide quotient;
	struct wide x;
	u32 width;
};

static bool is_factor(const struct window *w, u32 factor)
{
	for (u32 i = 0; i < w->count; i++)
		if (is_product(w->cone[i]) && is(w->cone[i]->args[1], factor))
			return true;
	return false;
}

/* Halves that are powers of two, or that multiply nothing but zeros, leave no product behind. */
static bool is_used(const struct attempt *a, u64 factor)
{
	if (hweight32(factor) > 1 && !is_factor(a->w, factor))
		return false;
	return hweight32(factor >> 32) <= 1 || is_factor(a->w, factor >> 32);
}

/* M is @factor, plus 2^width if it @is_long, and p is width + @shift. */
static struct term *lemma_for(const struct attempt *a, u64 factor, bool is_long, u32 shift, u64 e)
{
	u32 valid_bits = a->width + shift - fls64(e - 1);
	struct wide x = a->x, m = wide_const(factor), high;
	struct term *too_large = constant(0);

	if (!is_used(a, factor))
		return constant(1);
	high = a->width == 64 ? wide_umulh(x, m) : widen(term_make(T_MULH, x.lo, m.lo));
	if (is_long) {
		/* (x + high) / 2, in a way that cannot overflow. */
		x = wide_zext(wide_sub(x, high), a->width);
		high = wide_zext(wide_add(wide_lshr(x, wide_const(1)), high), a->width);
		shift--;
	}
	if (min(valid_bits, a->width) < 64)
		too_large = wide_test(REJIT_GEU, a->x,
				      wide_const(BIT_ULL(min(valid_bits, a->width))), 64);
	return term_or(too_large, wide_eq(a->quotient, wide_lshr(high, wide_const(shift))));
}

/* Long division of 2^p by @d, a bit at a time. */
static struct term *lemmas_for(const struct attempt *a, u64 d)
{
	u64 ones = GENMASK_ULL(a->width - 1, 0), quotient = 0, rest = 1;
	struct term *all = constant(1);

	for (u32 p = 1; p <= a->width + fls64(d) && d <= ones; p++) {
		bool is_long = quotient >> (a->width - 1), bit = rest >= d - rest;

		quotient = (2 * quotient + bit) & ones;
		rest = 2 * rest - (bit ? d : 0);
		if (p >= a->width && quotient != ones)
			all = term_and(all, lemma_for(a, quotient + 1, is_long, p - a->width,
						      d - rest));
	}
	return all;
}

struct term *division_lemma(const struct term *quotient, const struct window *w)
{
	struct term *const *args = quotient->args, *all = constant(1);
	bool is_narrow = quotient->op == T_DIV;
	struct wide x = is_narrow ? widen(args[0]) : (struct wide){ args[0], args[1] };
	struct wide divisor = is_narrow ? widen(args[1]) : (struct wide){ args[2], args[3] };
	u64 d = wide_value(divisor);
	struct attempt a = { w };

	if (!wide_is_const(divisor) || hweight64(d) < 2)
		return all;
	a.quotient = wide_udiv(x, divisor, 64);
	for (a.width = 32; a.width <= 64; a.width += 32) {
		a.x = x;
		all = term_and(all, lemmas_for(&a, d));
		a.x = wide_lshr(x, wide_const(__ffs64(d)));
		if (!(d & 1))
			all = term_and(all, lemmas_for(&a, d >> __ffs64(d)));
	}
	for (u32 pattern = 0; pattern < nr_patterns; pattern++)
		if (!value_in(all, pattern))
			give_up("a fault of the prover's own: a lemma on division by %llu", d);
	return all;
}
