// SPDX-License-Identifier: GPL-2.0
/*
 * Making constants, and addresses near the code.
 *
 * Cortex-A53 erratum 843419 can send an access astray if an ADRP near the end
 * of a page is followed at once by a load or store that leaves its register
 * alone. So the instruction after each ADRP here overwrites that register.
 */
#include "arch/arm64/backend.h"

#define PAGE_OFFSET_BITS	0xfffULL

/* The halfwords of @value that are not zero. */
static unsigned int count_halves(u64 value)
{
	unsigned int count = 0;

	for (; value; value >>= 16)
		count += !!(u16)value;
	return count;
}

/* The W rows serve for a value below 2^32, since they clear the rest. */
static bool is_wide(u64 value)
{
	return value > U32_MAX;
}

static u64 complement(u64 value)
{
	return is_wide(value) ? ~value : (u32)~value;
}

static unsigned int count_moves(u64 value)
{
	return min(count_halves(value), count_halves(complement(value))) ?: 1;
}

/* Start from zeros or from ones, and put in each halfword that differs. */
static void move_halves(struct rejit_emitter *e, u32 dst, u64 value)
{
	bool invert = count_halves(complement(value)) < count_halves(value), wide = is_wide(value);
	u64 differs = invert ? complement(value) : value;
	unsigned int at = differs ? __ffs64(differs) & ~15 : 0;

	rejit_emit(e, (invert ? MOVN_W : MOVZ_W) + wide, dst, (u16)(differs >> at), at);
	for (at += 16; at < 64; at += 16) {
		if ((u16)(differs >> at))
			rejit_emit(e, MOVK_W + wide, dst, dst, (u16)(value >> at), at);
	}
}

static bool is_near(struct rejit_emitter *e, u64 address)
{
	return rejit_reaches(e, ADRP, address & ~PAGE_OFFSET_BITS);
}

/* In instructions, or more if the value is an address nearby. */
unsigned int rejit_arm64_constant_cost(struct rejit_emitter *e, u64 value)
{
	return rejit_fits(e, ORR_I_W + is_wide(value), value) ? 1 : count_moves(value);
}

void rejit_arm64_near_address(struct rejit_emitter *e, u32 dst, u64 address)
{
	rejit_emit(e, ADRP, dst, address & ~PAGE_OFFSET_BITS);
	rejit_emit(e, ADD_I_X, dst, dst, address & PAGE_OFFSET_BITS);
}

void rejit_arm64_constant(struct rejit_emitter *e, u32 dst, u64 value)
{
	unsigned int moves = count_moves(value);

	if (moves > 1 && rejit_try_emit(e, ORR_I_W + is_wide(value), dst, ZR, value))
		return;
	if (moves > 2 && is_near(e, value))
		rejit_arm64_near_address(e, dst, value);
	else
		move_halves(e, dst, value);
}

bool rejit_arm64_is_near_word(struct rejit_emitter *e, u64 address)
{
	return is_near(e, address) && rejit_fits(e, LDRW_I, address & PAGE_OFFSET_BITS);
}

void rejit_arm64_load_near(struct rejit_emitter *e, u32 dst, u64 address)
{
	rejit_emit(e, ADRP, dst, address & ~PAGE_OFFSET_BITS);
	rejit_emit(e, LDRW_I, dst, dst, address & PAGE_OFFSET_BITS);
}

/* @base is a value or the stack pointer. */
u32 rejit_arm64_add(struct rejit_emitter *e, enum ir_type type, u32 base, s64 addend)
{
	bool wide = type == IR_I64;
	enum a64_form row = (addend < 0 ? SUB_I_W : ADD_I_W) + wide;
	u64 magnitude = addend < 0 ? -(u64)addend : addend, constant = addend & ir_ones(type);
	u64 low = magnitude & 0xfff;

	if (rejit_fits(e, row, magnitude))
		return rejit_define(e, row, base, magnitude);
	if (rejit_fits(e, row, magnitude - low) &&
	    (base == SP || rejit_arm64_constant_cost(e, constant) > 1))
		return rejit_define(e, row, rejit_define(e, row, base, magnitude - low), low);
	return rejit_define(e, ADD_R_W + wide, base, rejit_use_constant(e, constant), 0);
}
