// SPDX-License-Identifier: GPL-2.0
/* What a z/Architecture operand may be: the register classes and the kinds of immediate. */
#include "arch/s390/decoders.h"

static const struct rejit_register registers[S390_NR_REGISTERS] = {
	{ "%r0", 0 },	{ "%r1", 1 },	{ "%r2", 2 },	{ "%r3", 3 },
	{ "%r4", 4 },	{ "%r5", 5 },	{ "%r6", 6 },	{ "%r7", 7 },
	{ "%r8", 8 },	{ "%r9", 9 },	{ "%r10", 10 },	{ "%r11", 11 },
	{ "%r12", 12 },	{ "%r13", 13 },	{ "%r14", 14 },	{ "%r15", 15 },
	[NONE] = { "0", 0 },
};

#define GR64		REGS(R0, SP)
/* As a base, an index or the target of a branch, r0 means "none". */
#define ADDR64		(GR64 & ~REG(R0))
/* What an epilogue leaves alone, to hold the target of a tail call. */
#define tcADDR64	(ADDR64 & S390_CALL_CLOBBERS & ~S390_PRESERVED)
/* The first of an even-odd pair; r14 would pair with the stack pointer. */
#define GR128		(REGS(R0, R13) & 0x5555)

#define GENERAL(id, set, ...) \
	[CLASS_##id] = { #id, set, REJIT_BANK_GENERAL, registers, __VA_ARGS__ }
#define RESERVED(id, count) \
	[CLASS_##id] = { #id, REGS(0, (count) - 1), REJIT_BANK_RESERVED }

const struct rejit_class rejit_s390_classes[S390_NR_CLASSES] = {
	GENERAL(GR32,		GR64, NARROW),
	GENERAL(GR64,		GR64),
	GENERAL(ADDR64,		ADDR64),
	GENERAL(optADDR64,	ADDR64 | REG(NONE)),
	GENERAL(tcADDR64,	tcADDR64),
	GENERAL(GR128,		GR128),
	GENERAL(R0, REG(R0)), GENERAL(R1, REG(R1)), GENERAL(R2, REG(R2)), GENERAL(R3, REG(R3)),
	GENERAL(R4, REG(R4)), GENERAL(R5, REG(R5)), GENERAL(R6, REG(R6)),
	[CLASS_CC] = { "CC", REG(0), REJIT_BANK_FLAGS },
	RESERVED(FP, 16),
	RESERVED(VR, 32),
	RESERVED(AR, 16),
};

/* Those that need no saving come first. One instruction saves a range that ends at r15. */
const u8 rejit_s390_order[S390_NR_ALLOCATABLE] = {
	R1, R2, R3, R4, R5, R0, R14, R13, R12, R11, R10, R9, R8, R7, R6,
};

/*
 * A mask has a bit for each condition code, 0 the highest. The comparison, not
 * the mask, is signed or logical. Only a test under mask gives code 3.
 */
static const struct {
	const char *suffix;
	u8 mask;
} conditions[REJIT_NR_CONDS] = {
	[REJIT_EQ]  = { "e", 0x8 },  [REJIT_NE]  = { "ne", 0x7 },
	[REJIT_LTU] = { "l", 0x4 },  [REJIT_GEU] = { "he", 0xa },
	[REJIT_LEU] = { "le", 0xc }, [REJIT_GTU] = { "h", 0x2 },
	[REJIT_LT]  = { "l", 0x4 },  [REJIT_GE]  = { "he", 0xa },
	[REJIT_LE]  = { "le", 0xc }, [REJIT_GT]  = { "h", 0x2 },
};

static bool encode_cond(s64 cond, u32 *bits)
{
	*bits = conditions[cond].mask;
	return true;
}

/* In a compare and branch the bit for code 3 is reserved. */
static bool encode_logical_cond(s64 cond, u32 *bits)
{
	*bits = conditions[cond].mask & ~1;
	return !rejit_is_signed(cond);
}

static bool encode_signed_cond(s64 cond, u32 *bits)
{
	*bits = conditions[cond].mask & ~1;
	return rejit_is_equality(cond) || rejit_is_signed(cond);
}

static void print_cond(char *text, size_t size, s64 cond)
{
	snprintf(text, size, "%s", conditions[cond].suffix);
}

static void print_hex(char *text, size_t size, s64 value)
{
	snprintf(text, size, value > 255 ? "%#llx" : "%lld", value);
}

/*
 * The bits that a rotate and select acts on are given as a mask: one run of ones,
 * which may wrap round. The instruction has its ends, with bit 0 the highest.
 */
static bool encode_run(s64 mask, u32 *bits)
{
	u64 highest = mask & ~ror64(mask, 1), lowest = mask & ~ror64(mask, 63);

	*bits = mask == -1 ? 63 : (64 - fls64(highest)) << 6 | (64 - fls64(lowest));
	return mask == -1 || hweight64(highest) == 1;
}

static void print_run(char *text, size_t size, s64 mask)
{
	u32 bits;

	encode_run(mask, &bits);
	snprintf(text, size, "%u, %u", bits >> 6, bits & 63);
}

#define S64_TOP		((s64)(U64_MAX >> 1))
#define RUNS		SAMPLES(0, 1, 5, 0xff0, U32_MAX, 0xff00000000, -1, -2, -0xf1, -0x12,	\
				-S64_TOP)

const struct rejit_immediate rejit_s390_kinds[S390_NR_KINDS] = {
	RANGE(any,	    -S64_TOP - 1, S64_TOP, .print = print_hex),
	RANGE(anywhere,	    S32_MIN, S32_MAX),
	CONDITION(cond, print_cond),
	CONDITION(signed_cond, print_cond),
	CONDITION(logical_cond, print_cond),
	RANGE(s8,	    -128, 127),
	RANGE(u8,	    0, U8_MAX),
	RANGE(s16,	    -32768, 32767),
	RANGE(u16,	    0, U16_MAX, .print = print_hex),
	RANGE(s32,	    S32_MIN, S32_MAX),
	RANGE(u32,	    0, U32_MAX, .print = print_hex),
	RANGE(u6,	    0, 63),
	RANGE(run,	    -S64_TOP - 1, S64_TOP, CODEC(run), .print = print_run, RUNS),
	RANGE(disp12,	    0, 4095),
	RANGE(disp20,	    -524288, 524287),
	REACH(rel16,	    15, 1, 0),
	/* The field goes twice as far, but QEMU 7.2's LARL wraps round at 2 GiB. */
	REACH(rel32,	    30, 1, 0),
};
