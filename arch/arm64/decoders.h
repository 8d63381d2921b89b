/* SPDX-License-Identifier: GPL-2.0 */
/* The inverses of the encoders in classes.c, for "rejit prove". */
#ifndef REJIT_ARM64_DECODERS_H
#define REJIT_ARM64_DECODERS_H

#include "arch/arm64/tables.h"

static inline s64 decode_addend(u32 bits)
{
	return bits & BIT(12) ? (bits & 0xfff) << 12 : bits;
}

static inline s64 decode_bitmask64(u32 bits)
{
	u32 unary = (bits >> 12) << 6 | (~bits & 63), size = 1 << (fls64(unary | 1) - 1);
	u64 run = GENMASK_ULL(bits & (size - 1), 0);

	return ror64(run * (U64_MAX / GENMASK_ULL(size - 1, 0)), bits >> 6 & 63);
}

static inline s64 decode_bitmask32(u32 bits)
{
	return (u32)decode_bitmask64(bits);
}

static inline s64 decode_extract(u32 bits)
{
	return GENMASK_ULL(bits & 63, 0) & U64_MAX << (bits >> 6);
}

static inline s64 decode_insert32(u32 bits)
{
	return GENMASK_ULL(bits & 63, 0) << (-(bits >> 6) & 31);
}

static inline s64 decode_insert64(u32 bits)
{
	return GENMASK_ULL(bits & 63, 0) << (-(bits >> 6) & 63);
}

#endif /* REJIT_ARM64_DECODERS_H */
