// SPDX-License-Identifier: GPL-2.0
/* What each operation is, and what it gives for constants. */
#include "translate/ir/ir.h"

#define IR_PROPERTIES(name, properties) \
	[IR_##name] = properties,

const u8 ir_properties[IR_NR_OPS] = { IR_OPS(IR_PROPERTIES) };

static s64 as_signed(enum ir_type type, u64 value)
{
	return type == IR_I64 ? (s64)value : (s32)value;
}

static u64 magnitude(s64 value)
{
	return value < 0 ? -(u64)value : value;
}

static u64 quotient(u64 a, u64 b)
{
	return b ? div64_u64(a, b) : 0;
}

static u64 signed_quotient(s64 a, s64 b)
{
	u64 result = quotient(magnitude(a), magnitude(b));

	return (a ^ b) < 0 ? -result : result;
}

static u64 multiply_high(u64 a, u64 b)
{
	u64 a0 = lower_32_bits(a), a1 = upper_32_bits(a);
	u64 b0 = lower_32_bits(b), b1 = upper_32_bits(b);
	u64 inner = a1 * b0 + upper_32_bits(a0 * b0);
	u64 outer = a0 * b1 + lower_32_bits(inner);

	return a1 * b1 + upper_32_bits(inner) + upper_32_bits(outer);
}

static u64 evaluate(enum ir_op op, enum ir_type type, u64 a, u64 b)
{
	unsigned int count = b & (ir_width(type) - 1);
	bool wide = type == IR_I64;

	switch (op) {
	case IR_ADD:
		return a + b;
	case IR_SUB:
		return a - b;
	case IR_MUL:
		return a * b;
	case IR_UMULH:
		return wide ? multiply_high(a, b) : upper_32_bits(a * b);
	case IR_UDIV:
		return quotient(a, b);
	case IR_UREM:
		return a - quotient(a, b) * b;
	case IR_SDIV:
		return signed_quotient(as_signed(type, a), as_signed(type, b));
	case IR_SREM:
		return a - signed_quotient(as_signed(type, a), as_signed(type, b)) * b;
	case IR_AND:
		return a & b;
	case IR_OR:
		return a | b;
	case IR_XOR:
		return a ^ b;
	case IR_SHL:
		return a << count;
	case IR_LSHR:
		return a >> count;
	case IR_ASHR:
		return as_signed(type, a) >> count;
	case IR_ROTR:
		return wide ? ror64(a, count) : ror32(a, count);
	case IR_BSWAP:
		return wide ? swab64(a) : swab32(a);
	case IR_SWAP16:
		return ror32(swab32(a), 16);
	case IR_SEXT:
		return (s32)a;
	case IR_HIGH:
		return upper_32_bits(a);
	case IR_PAIR:
		return b << 32 | a;
	default:
		return a;
	}
}

/* For a pure operation other than %IR_SELECT. @type is the result's; all are zero-extended. */
u64 ir_evaluate(enum ir_op op, enum ir_type type, u64 a, u64 b)
{
	return evaluate(op, type, a, b) & ir_ones(type);
}

bool ir_compare(enum rejit_cond cond, enum ir_type type, u64 a, u64 b)
{
	bool less = rejit_is_signed(cond) ? as_signed(type, a) < as_signed(type, b) : a < b;

	if (a == b)
		return rejit_holds_if(cond, REJIT_EQUAL);
	return rejit_holds_if(cond, less ? REJIT_LESS : REJIT_GREATER);
}
