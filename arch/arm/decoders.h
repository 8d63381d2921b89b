/* SPDX-License-Identifier: GPL-2.0 */
/* The inverses of the encoders in classes.c, for "rejit prove". */
#ifndef REJIT_ARM_DECODERS_H
#define REJIT_ARM_DECODERS_H

#include "arch/arm/tables.h"

static inline s64 decode_thumb_modified(u32 bits)
{
	static const u32 patterns[] = { 0x00000001, 0x00010001, 0x01000100, 0x01010101 };

	if (bits >> 8 < ARRAY_SIZE(patterns))
		return (bits & 0xff) * patterns[bits >> 8];
	return ror32(0x80 | (bits & 0x7f), bits >> 7);
}

static inline s64 decode_a32_modified(u32 bits)
{
	return ror32(bits & 0xff, 2 * (bits >> 8));
}

static inline s64 decode_insert(u32 bits)
{
	return (2LL << (bits >> 5)) - (1LL << (bits & 31));
}

static inline s64 decode_extract(u32 bits)
{
	return ((2LL << (bits >> 5)) - 1) << (bits & 31);
}

static inline s64 decode_narrow_push(u32 bits)
{
	return (bits & 0xff) | (bits & BIT(8) ? REG(LR) : 0);
}

static inline s64 decode_narrow_pop(u32 bits)
{
	return (bits & 0xff) | (bits & BIT(8) ? REG(PC) : 0);
}

static inline s64 decode_offset12(u32 bits)
{
	return bits & BIT(12) ? bits & 0xfff : -(s64)bits;
}

static inline s64 decode_offset8(u32 bits)
{
	return bits & BIT(8) ? bits & 0xff : -(s64)bits;
}

static inline s64 decode_dual_offset(u32 bits)
{
	return 4 * decode_offset8(bits);
}

static inline s64 decode_thumb_offset(u32 bits)
{
	return bits & BIT(12) ? bits & 0xfff : -(s64)(bits & 0xff);
}

static inline s64 decode_thumb_far(u32 bits)
{
	return 2 * sign_extend64(bits & BIT(23) ? bits : bits ^ 3 << 21, 23);
}

#endif /* REJIT_ARM_DECODERS_H */
