// SPDX-License-Identifier: GPL-2.0
/* Random numbers that are the same for a seed on every machine. */
#include "cases/case.h"

/* SplitMix64. */
u64 random_next(u64 *state)
{
	u64 x = *state += 0x9e3779b97f4a7c15ULL;

	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
	x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
	return x ^ x >> 31;
}

u32 random_below(u64 *state, u32 limit)
{
	return (random_next(state) >> 32) * limit >> 32;
}

/* Favours the edges of arithmetic, and the shapes of the targets' immediates. */
u64 random_operand(u64 *state)
{
	u64 choice = random_next(state), bits = random_next(state), value;
	u32 shift = choice >> 8 & 63, width = choice >> 16 & 63;
	u64 mask = U64_MAX >> width;

	switch (choice & 15) {
	case 0 ... 1:
		value = bits & 3;
		break;
	case 2:
		value = bits & 0x7f;
		break;
	case 3:
		value = BIT_ULL(shift) + (bits & 1) - (bits >> 1 & 1);
		break;
	case 4:
		value = (0x80ULL << (shift & 56)) - (bits & 1);
		break;
	case 5:
		value = mask;
		break;
	case 6:
		value = ror64(mask, shift);
		break;
	case 7:
		value = (bits & 0xff) << shift;
		break;
	case 8:
		value = (bits & 0xffff) << (shift & 48);
		break;
	case 9:
		value = ((bits & 0xff) << (shift & 8)) *
			(width & 1 ? 0x0001000100010001ULL : 0x0101010101010101ULL);
		break;
	case 10:
		value = bits & mask;
		break;
	case 11:
		value = bits & 0xfff;
		break;
	case 12:
		value = (u32)bits;
		break;
	default:
		return bits;
	}
	switch (choice >> 24 & 7) {
	case 0:
		return ~value;
	case 1:
		return -value;
	default:
		return value;
	}
}
