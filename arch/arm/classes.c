// SPDX-License-Identifier: GPL-2.0
/*
 * What an ARM operand may be: the register classes and the kinds of immediate.
 * Section numbers are those of the ARMv7-A Architecture Reference Manual.
 */
#include "arch/arm/decoders.h"

static const struct rejit_register registers[ARM_NR_REGISTERS] = {
	{ "r0", 0 },  { "r1", 1 },  { "r2", 2 },   { "r3", 3 },
	{ "r4", 4 },  { "r5", 5 },  { "r6", 6 },   { "r7", 7 },
	{ "r8", 8 },  { "r9", 9 },  { "r10", 10 }, { "r11", 11 },
	{ "ip", 12 }, { "sp", 13 }, { "lr", 14 },  { "pc", 15 },
};

#define GPR		REGS(R0, PC)
#define GPRnopc		(GPR & ~REG(PC))
#define GPRnosp		(GPR & ~REG(SP))
/* Most 32-bit Thumb encodings are unpredictable with sp or pc. */
#define rGPR		(GPRnopc & GPRnosp)
/* All that most 16-bit encodings can name. */
#define tGPR		REGS(R0, R7)
/* What an epilogue leaves alone, to hold the target of a tail call. */
#define tcGPR		(rGPR & ~ARM_PRESERVED)
/* The first of an even-odd pair; ip would pair with sp. */
#define GPRPair		(REGS(R0, R11) & 0x5555)

#define GENERAL(id, set) \
	[CLASS_##id] = { #id, set, REJIT_BANK_GENERAL, registers, NARROW }
#define RESERVED(id, count) \
	[CLASS_##id] = { #id, REGS(0, (count) - 1), REJIT_BANK_RESERVED }

const struct rejit_class rejit_arm_classes[ARM_NR_CLASSES] = {
	GENERAL(GPR,		GPR),
	GENERAL(GPRnopc,	GPRnopc),
	GENERAL(GPRnosp,	GPRnosp),
	GENERAL(rGPR,		rGPR),
	GENERAL(tGPR,		tGPR),
	GENERAL(hGPR,		GPR & ~tGPR),
	GENERAL(tcGPR,		tcGPR),
	GENERAL(GPRsp,		REG(SP)),
	GENERAL(GPRlr,		REG(LR)),
	GENERAL(GPRPair,	GPRPair),
	GENERAL(R0, REG(R0)), GENERAL(R1, REG(R1)), GENERAL(R2, REG(R2)), GENERAL(R3, REG(R3)),
	GENERAL(R4, REG(R4)), GENERAL(R5, REG(R5)), GENERAL(R6, REG(R6)), GENERAL(R7, REG(R7)),
	GENERAL(R8, REG(R8)), GENERAL(R9, REG(R9)),
	[CLASS_CCR] = { "CCR", REG(0), REJIT_BANK_FLAGS },
	RESERVED(SPR, 32),
	RESERVED(DPR, 32),
	RESERVED(QPR, 16),
};

/* Those that cost no push come first, then those that 16-bit encodings can name. */
const u8 rejit_arm_order[ARM_NR_ALLOCATABLE] = {
	R0, R1, R2, R3, IP, R4, R5, R6, R7, LR, R8, R9, R10, R11,
};

static const struct {
	const char *suffix;
	u8 bits;
} conditions[REJIT_NR_CONDS] = {
	[REJIT_EQ]  = { "eq", 0x0 }, [REJIT_NE]  = { "ne", 0x1 },
	[REJIT_GEU] = { "hs", 0x2 }, [REJIT_LTU] = { "lo", 0x3 },
	[REJIT_GTU] = { "hi", 0x8 }, [REJIT_LEU] = { "ls", 0x9 },
	[REJIT_GE]  = { "ge", 0xa }, [REJIT_LT]  = { "lt", 0xb },
	[REJIT_GT]  = { "gt", 0xc }, [REJIT_LE]  = { "le", 0xd },
};

static bool encode_cond(s64 cond, u32 *bits)
{
	*bits = conditions[cond].bits;
	return true;
}

static void print_cond(char *text, size_t size, s64 cond)
{
	snprintf(text, size, "%s", conditions[cond].suffix);
}

static bool encode_zero_cond(s64 cond, u32 *bits)
{
	*bits = cond == REJIT_NE;
	return rejit_is_equality(cond);
}

static void print_zero_cond(char *text, size_t size, s64 cond)
{
	snprintf(text, size, "%s", cond == REJIT_EQ ? "z" : "nz");
}

static void print_hex(char *text, size_t size, s64 value)
{
	snprintf(text, size, value > 255 ? "%#x" : "%u", (u32)value);
}

/* A6.3.2: a byte, repeated in one of four patterns, or with its top bit set and rotated. */
static bool encode_thumb_modified(s64 value, u32 *bits)
{
	static const u32 patterns[] = { 0x00000001, 0x00010001, 0x01000100, 0x01010101 };
	unsigned int i, shift;

	for (i = 0; i < ARRAY_SIZE(patterns); i++) {
		u8 byte = i == 2 ? value >> 8 : value;

		if (byte * patterns[i] == value) {
			*bits = i << 8 | byte;
			return true;
		}
	}
	shift = fls64(value) - 8;
	*bits = (32 - shift) << 7 | (value >> shift & 0x7f);
	return __ffs64(value) >= (int)shift;
}

/* A5.2.4: a byte, rotated right by an even amount. */
static bool encode_a32_modified(s64 value, u32 *bits)
{
	unsigned int half_turns;

	for (half_turns = 0; half_turns < 16; half_turns++) {
		u32 byte = ror32(value, (32 - 2 * half_turns) % 32);

		if (byte <= U8_MAX) {
			*bits = half_turns << 8 | byte;
			return true;
		}
	}
	return false;
}

/* A8.4.1: an amount of 0 means 32, or RRX, in any shift but LSL. */
static bool encode_shift(s64 shift, u32 *bits)
{
	*bits = shift;
	return !shift || shift & 31;
}

static void print_shift(char *text, size_t size, s64 shift)
{
	static const char *const names[] = { "lsl", "lsr", "asr", "ror" };

	*text = '\0';
	if (shift)
		snprintf(text, size, ", %s #%u", names[shift >> 5], (u32)shift & 31);
}

/* A bit field is given as its mask: UBFX encodes its width, and BFI its highest bit. */
static bool encode_insert(s64 mask, u32 *bits)
{
	unsigned int lowest = __ffs64(mask), highest = fls64(mask) - 1;

	*bits = highest << 5 | lowest;
	return (u64)mask == GENMASK_ULL(highest, lowest);
}

static bool encode_extract(s64 mask, u32 *bits)
{
	bool legal = encode_insert(mask, bits);

	*bits -= __ffs64(mask) << 5;
	return legal;
}

static void print_field(char *text, size_t size, s64 mask)
{
	snprintf(text, size, "#%u, #%u", (u32)__ffs64(mask), (u32)hweight32(mask));
}

/* A list of one register has an encoding of its own, which no frame needs. */
static bool encode_list(s64 list, u32 *bits)
{
	*bits = list;
	return hweight32(list) >= 2 && !(list & REG(SP)) && (~list & REGS(LR, PC));
}

static bool encode_narrow_list(u64 list, enum arm_register extra, u32 *bits)
{
	*bits = (list & tGPR) | (list & REG(extra) ? BIT(8) : 0);
	return !(list & ~(tGPR | REG(extra)));
}

static bool encode_narrow_push(s64 list, u32 *bits)
{
	return encode_narrow_list(list, LR, bits);
}

static bool encode_narrow_pop(s64 list, u32 *bits)
{
	return encode_narrow_list(list, PC, bits);
}

static void print_list(char *text, size_t size, s64 list)
{
	size_t used = 0;

	for (; list && used < size; list &= list - 1)
		used += snprintf(text + used, size - used, "%s%s", used ? ", " : "",
				 registers[__ffs64(list)].name);
}

/* Offsets are a magnitude of @width bits, under a bit that is set to add it. */
static bool encode_magnitude(s64 offset, unsigned int width, u32 *bits)
{
	*bits = offset < 0 ? -offset : offset | BIT(width);
	return true;
}

static bool encode_offset12(s64 offset, u32 *bits)
{
	return encode_magnitude(offset, 12, bits);
}

static bool encode_offset8(s64 offset, u32 *bits)
{
	return encode_magnitude(offset, 8, bits);
}

static bool encode_dual_offset(s64 offset, u32 *bits)
{
	return encode_magnitude(offset >> 2, 8, bits);
}

/* A8.8.62: a negative offset has eight bits, under "indexed, down, no write-back". */
static bool encode_thumb_offset(s64 offset, u32 *bits)
{
	*bits = offset < 0 ? 0xc00 | -offset : offset | BIT(12);
	return true;
}

/* A8.8.18: the two bits under the sign are inverted in a forward branch. */
static bool encode_thumb_far(s64 displacement, u32 *bits)
{
	*bits = (displacement >> 1 & 0xffffff) ^ (displacement < 0 ? 0 : 3 << 21);
	return true;
}

#define FIELDS	SAMPLES(1, 5, 0xff, 0xff0, 0x7ffffffe, 0x80000000, 0x80000001, 0xffff0000, U32_MAX)
#define LISTS	SAMPLES(0x10, 0x30, 0xff, 0x110, 0x2010, 0x4010, 0x40f0, 0x4ff0, 0x8010, 0x8ff0, \
			0xc010)
#define SHIFTS	SAMPLES(0, 1, 31, ARM_LSR, ARM_LSR | 1, ARM_LSR | 31, ARM_ASR, ARM_ASR | 1,	\
			ARM_ASR | 31, ARM_ROR, ARM_ROR | 1, ARM_ROR | 31)
#define BYTES	SAMPLES(0, 0xff, 0x100, 0x101, 0x1fe, 0x3fc, 0xab00ab, 0xab00ab00, 0xabababab,	\
			0xab00ac, 0x7f800000, 0x80000000, 0xff000000, 0xf000000f)

const struct rejit_immediate rejit_arm_kinds[ARM_NR_KINDS] = {
	RANGE(any,	  0, U32_MAX, .print = print_hex),
	RANGE(anywhere,	  S32_MIN, S32_MAX),
	CONDITION(cond, print_cond),
	RANGE(u16,	  0, U16_MAX, .print = print_hex),
	RANGE(shift,	  0, ARM_ROR | 31, .encode = encode_shift, .print = print_shift, SHIFTS),
	RANGE(no_shift,	  0, 0, .print = print_shift),
	RANGE(extract,	  1, U32_MAX, CODEC(extract), .print = print_field, FIELDS),
	RANGE(insert,	  1, U32_MAX, CODEC(insert), .print = print_field, FIELDS),
	RANGE(push,	  1, GPRnopc, .encode = encode_list, .print = print_list, LISTS),
	RANGE(pop,	  1, GPR, .encode = encode_list, .print = print_list, LISTS),

	RANGE(t_modified, 0, U32_MAX, CODEC(thumb_modified), .print = print_hex, BYTES),
	RANGE(zero,	  0, 0),
	RANGE(u3,	  0, 7),
	RANGE(u5,	  0, 31),
	RANGE(u5x2,	  0, 62, .scale = 1),
	RANGE(u5x4,	  0, 124, .scale = 2),
	RANGE(u7x4,	  0, 508, .scale = 2),
	RANGE(u8,	  0, 255),
	RANGE(u8x4,	  0, 1020, .scale = 2),
	RANGE(u12,	  0, 4095),
	RANGE(t_offset,	  -255, 4095, CODEC(thumb_offset), SAMPLES(-1, 0)),
	RANGE(t_dual,	  -1020, 1020, .scale = 2, CODEC(dual_offset), SAMPLES(-4, 0)),
	RANGE(t_index,	  0, ARM_LSL | 3, .print = print_shift),
	RANGE(n_shift,	  1, ARM_ASR | 31, .encode = encode_shift, .print = print_shift, SHIFTS),
	RANGE(n_push,	  1, GPR, CODEC(narrow_push), .print = print_list, LISTS),
	RANGE(n_pop,	  1, GPR, CODEC(narrow_pop), .print = print_list, LISTS),
	CONDITION(zero_cond, print_zero_cond),
	RANGE(t_cbz,	  0, 126, .scale = 1, .pc_bias = 4),
	REACH(t_b8,	  7, 1, 4),
	REACH(t_b11,	  10, 1, 4),
	REACH(t_b20,	  19, 1, 4),
	REACH(t_b24,	  23, 1, 4, CODEC(thumb_far), SAMPLES(0, 1 << 22, -(1 << 23))),
	REACH(t_blx,	  22, 2, 4, .pc_align = 2, CODEC(thumb_far), SAMPLES(0, -4)),

	RANGE(a_modified, 0, U32_MAX, CODEC(a32_modified), .print = print_hex, BYTES),
	RANGE(a_offset12, -4095, 4095, CODEC(offset12), SAMPLES(-1, 0)),
	RANGE(a_offset8,  -255, 255, CODEC(offset8), SAMPLES(-1, 0, 16)),
	RANGE(a_index,	  0, ARM_LSL | 31, .print = print_shift),
	REACH(a_b24,	  23, 2, 8),
	REACH(a_blx,	  24, 1, 8),
};
