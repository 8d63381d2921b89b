// SPDX-License-Identifier: GPL-2.0
/* 64-bit arithmetic, in halves. */
#include "tools/prove/terms/terms.h"

static struct term *carry_of(struct term *a, struct term *b)
{
	if ((u64)a->range.max + b->range.max <= U32_MAX || !(a->range.bits & b->range.bits))
		return constant(0);
	return term_ltu(term_add(a, b), is_const(a) ? a : b);
}

struct wide wide_add(struct wide a, struct wide b)
{
	return (struct wide){ term_add(a.lo, b.lo),
			      term_add(term_add(a.hi, b.hi), carry_of(a.lo, b.lo)) };
}

struct wide wide_sub(struct wide a, struct wide b)
{
	return (struct wide){ term_sub(a.lo, b.lo),
			      term_sub(term_sub(a.hi, b.hi), term_ltu(a.lo, b.lo)) };
}

static struct wide product(struct term *a, struct term *b)
{
	return (struct wide){ term_mul(a, b), term_make(T_MULH, a, b) };
}

struct wide wide_mul(struct wide a, struct wide b)
{
	struct wide low = product(a.lo, b.lo);

	low.hi = term_add(term_add(low.hi, term_mul(a.lo, b.hi)), term_mul(a.hi, b.lo));
	return low;
}

struct wide wide_umulh(struct wide a, struct wide b)
{
	struct wide first = wide_add(product(a.hi, b.lo), widen(product(a.lo, b.lo).hi));
	struct wide second = wide_add(product(a.lo, b.hi), widen(first.lo));

	return wide_add(wide_add(product(a.hi, b.hi), widen(first.hi)), widen(second.hi));
}

struct wide wide_udiv(struct wide a, struct wide b, u32 width)
{
	struct term *args[] = { a.lo, a.hi, b.lo, b.hi };
	u64 divisor = wide_value(b), most = (u64)a.hi->range.max << 32 | U32_MAX;

	if (width == 32 || (is(a.hi, 0) && is(b.hi, 0)))
		return widen(term_make(T_DIV, a.lo, b.lo));
	if (wide_is_const(b) && (!divisor || wide_is_const(a)))
		return wide_const(divisor ? wide_value(a) / divisor : 0);
	if (wide_is_const(b) && hweight64(divisor) == 1)
		return wide_lshr(a, wide_const(__ffs64(divisor)));
	if (wide_is_const(b))
		most /= divisor;
	return (struct wide){
		term_bound(term_node(T_DIV_LOW, 0, 4, args, NULL), U32_MAX, 0,
			   min_t(u64, most, U32_MAX)),
		term_bound(term_node(T_DIV_HIGH, 0, 4, args, NULL), U32_MAX, 0, most >> 32),
	};
}

/* All ones if bit @bit of @t is set, and otherwise zero. */
static struct term *fill(struct term *t, u32 bit)
{
	return term_choice(term_rotate(t, -bit, 1), constant(U32_MAX), constant(0));
}

static struct wide sign_of(struct wide a, u32 width)
{
	struct term *sign = fill(width == 32 ? a.lo : a.hi, 31);

	return (struct wide){ sign, sign };
}

static struct wide negate_if(struct wide a, struct wide sign)
{
	return wide_sub(wide_xor(a, sign), sign);
}

struct wide wide_sdiv(struct wide a, struct wide b, u32 width)
{
	struct wide a_sign = sign_of(a, width), b_sign = sign_of(b, width);

	return negate_if(wide_udiv(negate_if(a, a_sign), negate_if(b, b_sign), width),
			 wide_xor(a_sign, b_sign));
}

struct wide wide_and(struct wide a, struct wide b)
{
	return (struct wide){ term_and(a.lo, b.lo), term_and(a.hi, b.hi) };
}

struct wide wide_or(struct wide a, struct wide b)
{
	return (struct wide){ term_or(a.lo, b.lo), term_or(a.hi, b.hi) };
}

struct wide wide_xor(struct wide a, struct wide b)
{
	return (struct wide){ term_xor(a.lo, b.lo), term_xor(a.hi, b.hi) };
}

/* What a shift of the pair by @count, in the direction @op, takes from @half to the other. */
static struct term *crossing(enum term_op op, struct term *half, struct term *count)
{
	return term_or(term_make(op == T_SHL ? T_LSHR : T_SHL, half, term_sub(constant(32), count)),
		       term_make(op, half, term_sub(count, constant(32))));
}

struct wide wide_shl(struct wide a, struct wide count)
{
	return (struct wide){ term_shl(a.lo, count.lo),
			      term_or(term_shl(a.hi, count.lo), crossing(T_SHL, a.lo, count.lo)) };
}

struct wide wide_lshr(struct wide a, struct wide count)
{
	return (struct wide){ term_or(term_lshr(a.lo, count.lo), crossing(T_LSHR, a.hi, count.lo)),
			      term_lshr(a.hi, count.lo) };
}

struct wide wide_ashr(struct wide a, struct wide count, u32 width)
{
	struct wide sign = sign_of(a, width);

	if (is_const(count.lo) && count.lo->value < width)
		return wide_sext(wide_lshr(wide_zext(a, width), count), width - count.lo->value);
	return wide_xor(wide_lshr(wide_zext(wide_xor(a, sign), width), count), sign);
}

struct wide wide_ror(struct wide a, struct wide count, u32 width)
{
	a = wide_zext(a, width);
	count = widen(term_mask(count.lo, width - 1));
	return wide_zext(wide_or(wide_lshr(a, count),
				 wide_shl(a, widen(term_sub(constant(width), count.lo)))), width);
}

struct wide wide_zext(struct wide a, u32 bits)
{
	return wide_and(a, wide_const(bits < 64 ? BIT_ULL(bits) - 1 : U64_MAX));
}

struct wide wide_sext(struct wide a, u32 bits)
{
	struct term *sign;

	if (bits == 64)
		return a;
	sign = fill(bits > 32 ? a.hi : a.lo, (bits - 1) % 32);
	return wide_or(wide_zext(a, bits),
		       wide_and((struct wide){ sign, sign }, wide_const(U64_MAX << bits)));
}

static struct term *swap_bytes(struct term *t)
{
	return term_xor(term_rotate(t, 8, 0x00ff00ff), term_rotate(t, 24, 0xff00ff00));
}

struct wide wide_bswap(struct wide a, u32 bits)
{
	if (bits == 64)
		return (struct wide){ swap_bytes(a.hi), swap_bytes(a.lo) };
	return widen(term_lshr(swap_bytes(a.lo), constant(32 - bits)));
}

struct wide wide_choice(struct term *condition, struct wide then, struct wide otherwise)
{
	return (struct wide){ term_choice(condition, then.lo, otherwise.lo),
			      term_choice(condition, then.hi, otherwise.hi) };
}

/* A comparison with a power of two is a test of bits, which is how machines often make it. */
static struct term *less(struct term *a, struct term *b)
{
	if (is_const(a) && !is_const(b) && a->value != U32_MAX)
		return term_not(less(b, constant(a->value + 1)));
	if (is_const(b) && hweight32(b->value) == 1)
		return term_eq(term_mask(a, -b->value), constant(0));
	return term_ltu(a, b);
}

struct term *wide_test(enum rejit_cond cond, struct wide a, struct wide b, u32 width)
{
	/* Each is equality, or else "less than" with its operands perhaps exchanged. */
	static const struct {
		bool is_equality, is_signed, exchanges, inverts;
	} tests[] = {
		[REJIT_EQ]  = { .is_equality = true },
		[REJIT_NE]  = { .is_equality = true, .inverts = true },
		[REJIT_LTU] = { },
		[REJIT_GEU] = { .inverts = true },
		[REJIT_GTU] = { .exchanges = true },
		[REJIT_LEU] = { .exchanges = true, .inverts = true },
		[REJIT_LT]  = { .is_signed = true },
		[REJIT_GE]  = { .is_signed = true, .inverts = true },
		[REJIT_GT]  = { .is_signed = true, .exchanges = true },
		[REJIT_LE]  = { .is_signed = true, .exchanges = true, .inverts = true },
	};
	struct wide bias = wide_const(tests[cond].is_signed ? BIT_ULL(width - 1) : 0);
	struct term *holds;

	if (tests[cond].exchanges)
		swap(a, b);
	a = wide_xor(wide_zext(a, width), bias);
	b = wide_xor(wide_zext(b, width), bias);
	if (tests[cond].is_equality)
		holds = term_and(term_eq(a.lo, b.lo), term_eq(a.hi, b.hi));
	else
		holds = term_or(less(a.hi, b.hi), term_and(term_eq(a.hi, b.hi), less(a.lo, b.lo)));
	return tests[cond].inverts ? term_not(holds) : holds;
}
