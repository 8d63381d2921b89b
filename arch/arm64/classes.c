// SPDX-License-Identifier: GPL-2.0
/* What an arm64 operand may be: the register classes and the kinds of immediate. */
#include "arch/arm64/decoders.h"
#include "translate/machine/machine.h"

#define TEN(prefix, first)								\
	{ prefix "0", (first) + 0 }, { prefix "1", (first) + 1 }, { prefix "2", (first) + 2 },	\
	{ prefix "3", (first) + 3 }, { prefix "4", (first) + 4 }, { prefix "5", (first) + 5 },	\
	{ prefix "6", (first) + 6 }, { prefix "7", (first) + 7 }, { prefix "8", (first) + 8 },	\
	{ prefix "9", (first) + 9 }

static const struct rejit_register w_registers[A64_NR_REGISTERS] = {
	TEN("w", 0), TEN("w1", 10), TEN("w2", 20), { "w30", 30 }, { "wsp", 31 }, { "wzr", 31 },
};

static const struct rejit_register x_registers[A64_NR_REGISTERS] = {
	TEN("x", 0), TEN("x1", 10), TEN("x2", 20), { "x30", 30 }, { "sp", 31 }, { "xzr", 31 },
};

/* x18 may hold the kernel's shadow call stack, so it is in no class. */
#define NUMBERED	(REGS(X0, LR) & ~REG(X18))
#define WITH_ZR		(NUMBERED | REG(ZR))
#define WITH_SP		(NUMBERED | REG(SP))
/* A function's BTI landing pad takes a jump, as it does a call, only from these. */
#define TAIL_CALLERS	REGS(X16, X17)

#define WORDS(id, set) \
	[CLASS_##id] = { #id, set, REJIT_BANK_GENERAL, w_registers, NARROW }
#define DOUBLES(id, set) \
	[CLASS_##id] = { #id, set, REJIT_BANK_GENERAL, x_registers }

const struct rejit_class rejit_arm64_classes[A64_NR_CLASSES] = {
	WORDS(GPR32,		WITH_ZR),
	DOUBLES(GPR64,		WITH_ZR),
	WORDS(GPR32wsp,		WITH_SP),
	DOUBLES(GPR64xsp,	WITH_SP),
	DOUBLES(tcGPR64,	TAIL_CALLERS),
	DOUBLES(X0, REG(X0)), DOUBLES(X1, REG(X1)), DOUBLES(X2, REG(X2)),
	DOUBLES(X3, REG(X3)), DOUBLES(X4, REG(X4)),
	[CLASS_NZCV] = { "NZCV", REG(0), REJIT_BANK_FLAGS },
	[CLASS_FPR] = { "FPR", REGS(0, 31), REJIT_BANK_RESERVED },
	[CLASS_VPR] = { "VPR", REGS(0, 31), REJIT_BANK_RESERVED },
};

/* First those that nothing else wants, then the argument registers, then those to be saved. */
const u8 rejit_arm64_order[A64_NR_ALLOCATABLE] = {
	8, 9, 10, 11, 12, 13, 14, 15, 5, 6, 7, 17, 16,
	4, 3, 2, 1, 0,
	19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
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
	snprintf(text, size, cond == REJIT_EQ ? "z" : "nz");
}

static void print_hex(char *text, size_t size, s64 value)
{
	snprintf(text, size, (u64)value > 255 ? "%#llx" : "%llu", (unsigned long long)value);
}

/* Twelve bits, which may be shifted left by twelve. */
static bool encode_addend(s64 value, u32 *bits)
{
	*bits = value <= 0xfff ? value : BIT(12) | value >> 12;
	return value <= 0xfff || !(value & 0xfff);
}

/*
 * A run of ones, rotated within an element of 2 to 64 bits that fills the
 * register. The bits are N:immr:imms, where immr is the rotation and N:imms has
 * the element's size in unary above the length of the run.
 */
static bool encode_bitmask64(s64 mask, u32 *bits)
{
	u64 value = mask, starts = value & ~ror64(value, 63);
	unsigned int runs = hweight64(starts), size, first;

	if (hweight32(runs) != 1)
		return false;
	size = 64 / runs;
	first = __ffs64(starts);
	*bits = (size & 64) << 6 | (-first & (size - 1)) << 6 |
		(-2 * size & 63) | ((u32)hweight64(value) / runs - 1);
	return ror64(value, size % 64) == value;
}

static bool encode_bitmask32(s64 mask, u32 *bits)
{
	return encode_bitmask64((u64)mask << 32 | mask, bits);
}

static bool encode_shift32(s64 shift, u32 *bits)
{
	*bits = shift;
	return !(shift & 32);
}

static void print_shift(char *text, size_t size, s64 shift)
{
	static const char names[][4] = { "lsl", "lsr", "asr", "ror" };

	*text = '\0';
	if (shift)
		snprintf(text, size, ", %s #%u", names[shift >> 6], (u32)shift & 63);
}

/* The extensions of an X register would need a row with another class. */
static bool encode_extend(s64 extend, u32 *bits)
{
	*bits = extend;
	return (extend & 7) <= A64_MAX_EXTEND_SHIFT && (extend >> 3 & 3) != 3;
}

static void print_extend(char *text, size_t size, s64 extend)
{
	snprintf(text, size, extend & 7 ? "%cxt%c #%u" : "%cxt%c", extend >= A64_SXTB ? 's' : 'u',
		 "bhw"[extend >> 3 & 3], (u32)extend & 7);
}

/*
 * A bit field is given as its mask. The instructions rotate right by immr and
 * keep the source's bits up to imms; the encoding is immr:imms.
 */
static bool encode_extract(s64 mask, u32 *bits)
{
	if (!rejit_is_run(mask))
		return false;
	*bits = __ffs64(mask) << 6 | (fls64(mask) - 1);
	return true;
}

static bool encode_insert(u64 mask, unsigned int width, u32 *bits)
{
	if (!rejit_is_run(mask))
		return false;
	*bits = (-__ffs64(mask) & (width - 1)) << 6 | (hweight64(mask) - 1);
	return true;
}

static bool encode_insert32(s64 mask, u32 *bits)
{
	return encode_insert(mask, 32, bits);
}

static bool encode_insert64(s64 mask, u32 *bits)
{
	return encode_insert(mask, 64, bits);
}

static bool encode_left32(s64 count, u32 *bits)
{
	return encode_insert(U32_MAX << count, 32, bits);
}

static bool encode_left64(s64 count, u32 *bits)
{
	return encode_insert(U64_MAX << count, 64, bits);
}

static void print_field(char *text, size_t size, s64 mask)
{
	snprintf(text, size, "#%u, #%u", (u32)__ffs64(mask), (u32)hweight64(mask));
}

/* An index is shifted by the logarithm of the size, or not at all. */
static bool encode_scale8(s64 shift, u32 *bits)
{
	*bits = shift == 3;
	return shift == 0 || shift == 3;
}

#define MASKS	.print = print_hex,								\
		SAMPLES(0, 1, 5, 0xff0, 0x55555555, 0x00ff00ff, 0x00ff00fe, 0x80000001,		\
			0xfffffffe, 0xffffffff, 0x100000001, 0x100010001, 0x3333333333333333,	\
			0x0f0f0f0f0f0f0f0f, 0x7ffe7ffe7ffe7ffe, -0x5555555555555556, -2, -1)
#define FIELDS	.print = print_field,								\
		SAMPLES(0, 1, 5, 0xff, 0xff0, 0x80000000, 0xfffffffe, 0x1ffffffff, -256, -2, -1)
#define SHIFTS	.print = print_shift,								\
		SAMPLES(1, 31, 32, 63, A64_LSR | 1, A64_LSR | 31, A64_LSR | 63, A64_ASR | 1,	\
			A64_ASR | 31, A64_ASR | 32, A64_ROR | 1, A64_ROR | 31)

const struct rejit_immediate rejit_arm64_kinds[A64_NR_KINDS] = {
	RANGE(any,	 S64_MIN, S64_MAX, .print = print_hex),
	RANGE(anywhere,	 S32_MIN, S32_MAX),
	CONDITION(cond, print_cond),
	CONDITION(zero_cond, print_zero_cond),
	RANGE(nzcv,	 0, 15),
	RANGE(u5,	 0, 31),
	RANGE(u16,	 0, U16_MAX, .print = print_hex),
	RANGE(addend,	 0, 0xfff000, CODEC(addend), .print = print_hex,
	      SAMPLES(0xfff, 0x1000, 0x1001, 0xffe800)),
	RANGE(extend,	 0, A64_SXTW | A64_MAX_EXTEND_SHIFT, .encode = encode_extend,
	      .print = print_extend,
	      SAMPLES(4, 5, A64_UXTH, A64_UXTW | 2, 3 << 3, A64_SXTB | 1, A64_SXTH, A64_SXTW)),
	RANGE(bitmask32, 0, U32_MAX, CODEC(bitmask32), MASKS),
	RANGE(bitmask64, S64_MIN, S64_MAX, CODEC(bitmask64), MASKS),
	RANGE(half32,	 0, 16, .scale = 4, .print = print_shift),
	RANGE(half64,	 0, 48, .scale = 4, .print = print_shift),
	RANGE(shift32,	 0, A64_ASR | 31, .encode = encode_shift32, SHIFTS),
	RANGE(shift64,	 0, A64_ASR | 63, SHIFTS),
	RANGE(rotate32,	 0, A64_ROR | 31, .encode = encode_shift32, SHIFTS),
	RANGE(rotate64,	 0, A64_ROR | 63, SHIFTS),
	RANGE(bit32,	 0, 31),
	RANGE(bit64,	 0, 63),
	RANGE(left32,	 0, 31, .encode = encode_left32),
	RANGE(left64,	 0, 63, .encode = encode_left64),
	RANGE(extract32, 1, U32_MAX, CODEC(extract), FIELDS),
	RANGE(extract64, S64_MIN, S64_MAX, CODEC(extract), FIELDS),
	RANGE(insert32,	 1, U32_MAX, CODEC(insert32), FIELDS),
	RANGE(insert64,	 S64_MIN, S64_MAX, CODEC(insert64), FIELDS),

	RANGE(offset1,	 0, 4095),
	RANGE(offset2,	 0, 4095 << 1, .scale = 1),
	RANGE(offset4,	 0, 4095 << 2, .scale = 2),
	RANGE(offset8,	 0, 4095 << 3, .scale = 3),
	RANGE(unscaled,	 -256, 255),
	RANGE(scale1,	 0, 0),
	RANGE(scale2,	 0, 1),
	RANGE(scale4,	 0, 2, .scale = 1),
	RANGE(scale8,	 0, 3, .encode = encode_scale8, SAMPLES(1, 2)),
	RANGE(pair32,	 -256, 252, .scale = 2),
	RANGE(pair64,	 -512, 504, .scale = 3),

	REACH(b14,	 13, 2, 0),
	REACH(b19,	 18, 2, 0),
	REACH(b26,	 25, 2, 0),
	REACH(page,	 20, 12, 0, .pc_align = 12),
};
