// SPDX-License-Identifier: GPL-2.0
/* Division by a constant, as a multiplication by its reciprocal. */
#include "translate/legalise/legalise.h"

/* Division by a constant d is (a * @factor) >> (width + @shift), if @exact. */
struct reciprocal {
	u64 factor;
	unsigned int shift;
	bool exact;
};

/*
 * Granlund and Montgomery, "Division by invariant integers using multiplication":
 * 2^p / d, rounded up, serves all dividends of @bits if d times it exceeds 2^p by
 * no more than 2^(p - @bits). If no factor that fits does, this gives the lower
 * bits of the one that is a bit too long. @d is not a power of two.
 */
static struct reciprocal find_reciprocal(enum ir_type type, u64 d, unsigned int bits)
{
	u64 quotient = div64_u64(ir_ones(type), d), rest = ir_ones(type) - quotient * d + 1;
	unsigned int shift;

	for (shift = 0; shift < fls64(d); shift++) {
		unsigned int slack = ir_width(type) + shift - bits;
		bool carry = rest >= d - rest;

		if (slack >= 64 || d - rest <= BIT_ULL(slack))
			return (struct reciprocal){ quotient + 1, shift, true };
		quotient = 2 * quotient + carry;
		rest = 2 * rest - (carry ? d : 0);
	}
	return (struct reciprocal){ (quotient + 1) & ir_ones(type), shift, false };
}

static struct ir_node *scale(struct ir_function *f, struct ir_node *a, u64 factor,
			     unsigned int shift)
{
	if (a->type == IR_I64 || f->word == IR_I32)
		return ir_binary_imm(f, IR_LSHR, ir_binary_imm(f, IR_UMULH, a, factor), shift);
	a = ir_binary_imm(f, IR_MUL, ir_unary(f, IR_ZEXT, a), factor);
	return ir_unary(f, IR_TRUNC, ir_binary_imm(f, IR_LSHR, a, 32 + shift));
}

struct ir_node *ir_divide_by_constant(struct ir_function *f, struct ir_node *a, u64 d)
{
	struct ir_node *part;
	struct reciprocal r;

	if (d > a->max || !d)
		return ir_const(f, a->type, 0);
	if (hweight64(d) == 1)
		return ir_binary_imm(f, IR_LSHR, a, __ffs64(d));
	r = find_reciprocal(a->type, d, fls64(a->max));
	if (!r.exact && !(d & 1)) {
		a = ir_binary_imm(f, IR_LSHR, a, __ffs64(d));
		r = find_reciprocal(a->type, d >> __ffs64(d), fls64(a->max));
	}
	if (r.exact)
		return scale(f, a, r.factor, r.shift);

	/* The missing bit adds the dividend once more; halving first avoids the overflow. */
	part = scale(f, a, r.factor, 0);
	a = ir_binary_imm(f, IR_LSHR, ir_binary(f, IR_SUB, a, part), 1);
	return ir_binary_imm(f, IR_LSHR, ir_binary(f, IR_ADD, a, part), r.shift - 1);
}
