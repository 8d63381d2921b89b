// SPDX-License-Identifier: GPL-2.0
/* Reading a branch as a test of whether some key lies in a range. */
#include "translate/opt/lists.h"

#define MAX_LAYERS	5

/* The value (@root & @mask) >> @shift, with the bytes of @root reversed first if @swapped. */
struct field {
	struct ir_node *root;
	bool swapped;
	u32 mask;
	u32 shift;
};

/* Describe the same value in terms of the root's own argument, if that can be done. */
static bool peel(struct field *field)
{
	const struct ir_node *n = field->root;

	if (ir_is_imm(n, IR_AND)) {
		field->mask &= field->swapped ? swab32(n->arg[1]->imm) : n->arg[1]->imm;
	} else if (n->op == IR_BSWAP) {
		field->swapped = !field->swapped;
	} else if (field->swapped) {
		return false;
	} else if (ir_is_imm(n, IR_LSHR) && field->shift + n->arg[1]->imm < 32) {
		field->mask <<= n->arg[1]->imm;
		field->shift += n->arg[1]->imm;
	} else if (n->op == IR_SWAP16 && field->shift < 16 && (field->mask & n->bits) <= U16_MAX) {
		field->swapped = true;
		field->mask <<= 16;
		field->shift += 16;
	} else {
		return false;
	}
	field->root = ir_resolve(n->arg[0]);
	return true;
}

/* The @count values from @first on for which x @cond @limit; @cond is ==, < or <=. */
static void solve(enum rejit_cond cond, u32 limit, u32 *first, u64 *count)
{
	u32 least = rejit_is_signed(cond) ? BIT(31) : 0;

	*first = rejit_holds_if(cond, REJIT_LESS) ? least : limit;
	*count = (u64)(u32)(limit - *first) + rejit_holds_if(cond, REJIT_EQUAL);
}

/* Move a constant addend from the field to its range. The sum may be cut to a narrow type. */
static void remove_addend(struct field *field, u32 *first, u64 *count)
{
	const struct ir_node *sum = field->root;
	u32 ones = U32_MAX;

	if (ir_is_imm(sum, IR_AND)) {
		ones = sum->arg[1]->imm;
		sum = ir_resolve(sum->arg[0]);
	}
	if (!ir_is_imm(sum, IR_ADD) || ones & (ones + 1) ||
	    (ones < U32_MAX && *first + *count > ones))
		return;
	*field = (struct field){ .root = ir_resolve(sum->arg[0]), .mask = ones };
	*first = (*first - sum->arg[1]->imm) & ones;
	/* A range that wraps round the narrow type passes all that the field cannot be. */
	if (*first + *count > ones + 1ULL)
		*count += U32_MAX - ones;
}

/* Equality does not care for the order of bytes. */
static bool reverse(struct field *field, u32 *value)
{
	if (*value > U32_MAX >> field->shift)
		return false;
	*value = swab32(*value << field->shift);
	*field = (struct field){ field->root, !field->swapped, swab32(field->mask) };
	return true;
}

/* The least key whose top @width bits, shifted up by @scale, make at least @value. */
static u64 least_key(u64 value, u32 width, u32 scale)
{
	return min_t(u64, (value + BIT_ULL(scale) - 1) >> scale, BIT_ULL(width)) << (32 - width);
}

/* If the field's bits are adjacent, it grows with a key that has them on top. */
static bool scale_to_key(const struct field *field, u32 first, u64 count, struct ir_list_test *test)
{
	u32 possible = field->swapped ? swab32(field->root->bits) : field->root->bits;
	u32 bits = field->mask & possible, low, width;
	u64 end = first + count, start;

	if (!bits)
		return false;
	low = __ffs64(bits);
	width = fls64(bits) - low;
	if ((ir_low_bits(width) << low & possible) != bits)
		return false;

	start = least_key(first, width, low - field->shift);
	if (end > IR_NR_KEYS)
		end = IR_NR_KEYS + least_key(end - IR_NR_KEYS, width, low - field->shift);
	else
		end = least_key(end, width, low - field->shift);
	*test = (struct ir_list_test){
		{ field->root, field->swapped, 32 - fls64(bits) }, start, end - start
	};
	return true;
}

/* If @n asks which of two constants a select gave, the select. It may ask for the opposite. */
static const struct ir_node *look_through_select(const struct ir_node *n, bool *inverted)
{
	const struct ir_node *select = ir_resolve(n->arg[0]), *limit = n->arg[1];
	bool then;

	if (select->op != IR_SELECT || !ir_is_const(select->arg[2]) ||
	    !ir_is_const(select->arg[3]) || !ir_is_const(limit))
		return n;
	then = ir_compare(n->cond, select->type, select->arg[2]->imm, limit->imm);
	if (then == ir_compare(n->cond, select->type, select->arg[3]->imm, limit->imm))
		return n;
	*inverted = !then;
	return select;
}

/* Returns false unless @branch is such a test, of a key whose bytes are @swapped or not. */
bool ir_read_test(const struct ir_node *branch, bool swapped, struct ir_list_test *test)
{
	bool inverted = false;
	const struct ir_node *n = look_through_select(branch, &inverted);
	struct field field = { .root = ir_resolve(n->arg[0]), .mask = U32_MAX };
	bool is_inverse = rejit_holds_if(n->cond, REJIT_GREATER);
	unsigned int layers = 0;
	u32 first;
	u64 count;

	if (field.root->type != IR_I32 || !ir_is_const(n->arg[1]))
		return false;
	solve(is_inverse ? rejit_invert(n->cond) : n->cond, n->arg[1]->imm, &first, &count);
	remove_addend(&field, &first, &count);
	while (layers++ < MAX_LAYERS && peel(&field))
		;
	field.mask &= U32_MAX << field.shift;
	if (field.swapped != swapped && (count != 1 || !reverse(&field, &first)))
		return false;
	if (!scale_to_key(&field, first, count, test))
		return false;
	if (inverted != is_inverse) {
		test->first += test->count;
		test->count = IR_NR_KEYS - test->count;
	}
	return true;
}

struct ir_node *ir_compute_key(struct ir_function *f, const struct ir_list_key *key)
{
	return ir_binary_imm(f, IR_SHL, key->swapped ? ir_unary(f, IR_BSWAP, key->root) : key->root,
			     key->shift);
}
