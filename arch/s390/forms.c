// SPDX-License-Identifier: GPL-2.0
/*
 * The z/Architecture formats and forms, named as in the Principles of Operation.
 * An address is a base, a displacement and, in RX and RXY, an index.
 */
#include "arch/s390/tables.h"

#define AT(shift)	BITS({ shift, 4 })
#define I8(shift)	BITS({ shift, 8 })
#define I16(shift)	BITS({ shift, 16 })
#define I32		BITS({ 0, 32 })
#define RUN		BITS({ 16, 6 }, { 24, 6 })
#define SHORT_ADDRESS	AT(12), BITS({ 0, 12 })
#define LONG_ADDRESS	AT(28), BITS({ 16, 12 }, { 8, 8 })

LAYOUT(E,	  2, IMPLIED);
LAYOUT(RR,	  2, AT(4), AT(0));
LAYOUT(RR_tied,	  2, AT(4), IMPLIED, AT(0));
LAYOUT(RR_target, 2, AT(0));
LAYOUT(RRE,	  4, AT(4), AT(0));
LAYOUT(RRE_tied,  4, AT(4), IMPLIED, AT(0));
LAYOUT(RRE_odd,	  4, AT(4), IMPLIED, IMPLIED, AT(0));
LAYOUT(RRE_pair,  4, AT(4), IMPLIED, IMPLIED, IMPLIED, AT(0));
LAYOUT(RRF_a,	  4, AT(4), AT(0), AT(12), AT(8));
LAYOUT(RRF_c,	  4, AT(4), IMPLIED, AT(0), AT(12));
LAYOUT(RI,	  4, AT(20), I16(0));
LAYOUT(RI_tied,	  4, AT(20), IMPLIED, I16(0));
LAYOUT(RI_target, 4, I16(0));
LAYOUT(RI_RRE,	  8, AT(4), IMPLIED, AT(0), AT(52));
LAYOUT(RIL,	  6, AT(36), I32);
LAYOUT(RIL_tied,  6, AT(36), IMPLIED, I32);
LAYOUT(RIL_target, 6, I32);
LAYOUT(RIE_b,	  6, AT(36), AT(32), AT(12), I16(16));
LAYOUT(RIE_c,	  6, AT(36), I8(8), AT(32), I16(16));
LAYOUT(RIE_f,	  6, AT(36), AT(32), RUN, I8(8));
LAYOUT(RIE_f_tied, 6, AT(36), IMPLIED, AT(32), RUN, I8(8));
LAYOUT(RIE_g,	  6, AT(36), IMPLIED, I16(16), AT(32));
LAYOUT(RX,	  4, AT(20), SHORT_ADDRESS, AT(16));
LAYOUT(RXY,	  6, AT(36), LONG_ADDRESS, AT(32));
LAYOUT(RXY_tied,  6, AT(36), IMPLIED, LONG_ADDRESS, AT(32));
LAYOUT(RS_tied,	  4, AT(20), IMPLIED, SHORT_ADDRESS);
LAYOUT(RSY,	  6, AT(36), AT(32), LONG_ADDRESS);
LAYOUT(RSY_tied,  6, AT(36), IMPLIED, AT(32), LONG_ADDRESS);
LAYOUT(SI,	  4, SHORT_ADDRESS, I8(16));
LAYOUT(SIY,	  6, LONG_ADDRESS, I8(32));
LAYOUT(SIL,	  6, AT(28), BITS({ 16, 12 }), I16(0));

/* Most opcodes are split in two; rows give them as the manual does. */
#define OP_RI(op)	((u32)(op) >> 4 << 24 | ((op) & 0xf) << 16)
#define OP_RIL(op)	((u64)OP_RI(op) << 16)
#define OP_RRE(op)	((u32)(op) << 16)
#define OP_RX(op)	((u32)(op) << 24)
#define OP_RXY(op)	((u64)(op) >> 8 << 40 | ((op) & 0xff))

#define Z196		.needs = REJIT_S390_Z196
#define MISC1		.needs = REJIT_S390_MISC1
#define Z13		.needs = REJIT_S390_Z13
#define MISC2		.needs = REJIT_S390_MISC2
#define MISC3		.needs = REJIT_S390_MISC3

#define CC		REJIT_WRITES_FLAGS
#define LOW		REJIT_KEEPS_UPPER
#define ZEXT		REJIT_ZEROES_UPPER
#define SWAPS		REJIT_COMMUTES
#define CALLS		.traits = REJIT_EFFECT | REJIT_JUMPS | CC, .clobbers = S390_CALL_CLOBBERS

#define AT_SHORT	IN(optADDR64), IMM(disp12)
#define AT_LONG		IN(optADDR64), IMM(disp20)

/* Parts of meanings. What arithmetic leaves in the condition code is never used. */
#define SET(value)	"%0 = " value
#define SETCC(value)	SET(value) "; spoil()"
#define PLACES		"(%2 + %3 & 63)"
#define SIGNED		"order(test(LT, a, b), a == b)"
#define LOGICAL		"order(test(LTU, a, b), a == b)"
#define MASKED(shift)	"equal(%0 & %1 << " #shift ", 0)"
#define PEEK(size)	"load(%1 + %2 + %3, " #size ")"
#define POKE(size, x)	"store(%1 + %2 + %3, " #size ", " x ")"
#define PUT(size)	"store(%0 + %1, " #size ", %2)"
#define ORDER(size, how)	"a = load(%0 + %1, " #size "); b = %2; " how
#define DIVIDE(by)	"trap(" by " == 0 | " by " == -1 & %2 == 1 << 63); "			\
			"q = sdiv(%2, " by "); %0 = %2 - q * " by "; %1 = q"
/* Only for a dividend that fits in one register. */
#define DIVIDE_PAIR(n)	"trap(%4 == 0 | (zext(%2, " #n ") == 0) ^ 1); "				\
			"q = udiv(%3, %4); %0 = %3 - q * %4; %1 = q"
#define RANGE_OF(act)	"trap(#1 < #0); " act "(%2 + %3, (2 << #1) - (1 << #0))"

/* Families of rows that differ only in mnemonic, opcode, width, traits and meaning. */
#define UNARY(id, name, op, out, in, flags, meaning)					\
	FORM(id, name " %0, %1", RRE, OP_RRE(op), OPS(OUT(out), IN(in)), .traits = flags,\
	     MEANS(meaning))
#define SET_I16(id, name, op, kind, flags, value)					\
	FORM(id, name " %0, %1", RI, OP_RI(op), OPS(OUT(GR64), IMM(kind)), .traits = flags,\
	     MEANS(SET(value)))
#define SET_I32(id, name, op, kind, flags, value)					\
	FORM(id, name " %0, %1", RIL, OP_RIL(op), OPS(OUT(GR64), IMM(kind)), .traits = flags,\
	     MEANS(SET(value)))
#define ALU_RR(id, name, op, flags, meaning)						\
	FORM(id, name " %0, %2", RR_tied, (op) << 8, OPS(OUT(GR32), TIED(GR32, 0), IN(GR32)),\
	     .traits = flags, MEANS(meaning))
#define ALU_RRE(id, name, op, out, in, flags, meaning)					\
	FORM(id, name " %0, %2", RRE_tied, OP_RRE(op), OPS(OUT(out), TIED(out, 0), IN(in)),\
	     .traits = flags, MEANS(meaning))
#define ALU_RRF(id, name, op, gr, flags, value, ...)					\
	FORM(id, name " %0, %1, %2", RRF_a, OP_RRE(op), OPS(OUT(gr), IN(gr), IN(gr)),	\
	     .traits = flags, MEANS(SETCC(value)), __VA_ARGS__)
#define ALU_I16(id, name, op, gr, kind, flags, meaning)					\
	FORM(id, name " %0, %2", RI_tied, OP_RI(op), OPS(OUT(gr), TIED(gr, 0), IMM(kind)),\
	     .traits = flags, MEANS(meaning))
#define ALU_I32(id, name, op, gr, kind, flags, meaning, ...)				\
	FORM(id, name " %0, %2", RIL_tied, OP_RIL(op), OPS(OUT(gr), TIED(gr, 0), IMM(kind)),\
	     .traits = flags, MEANS(meaning), __VA_ARGS__)
#define ALU_MEM(id, name, op, gr, flags, size, meaning)					\
	FORM(id, name " %0, %3(%4,%2)", RXY_tied, OP_RXY(op),				\
	     OPS(OUT(gr), TIED(gr, 0), AT_LONG, IN(optADDR64)), .traits = REJIT_LOADS | (flags),\
	     MEANS("m = load(%2 + %3 + %4, " #size "); " meaning))
#define WIDE_ODD(id, name, op, in, meaning)						\
	FORM(id, name " %0, %3", RRE_odd, OP_RRE(op),					\
	     OPS(OUT(GR128), OUT_NEXT(GR64, 0), TIED(GR64, 1), IN(in)), MEANS(meaning))
#define WIDE_PAIR(id, name, op, in, flags, meaning)					\
	FORM(id, name " %0, %4", RRE_pair, OP_RRE(op),					\
	     OPS(OUT(GR128), OUT_NEXT(in, 0), TIED(GR128, 0), TIED(in, 1), IN(in)),	\
	     .traits = flags, MEANS(meaning))
#define SHIFT(id, name, op, gr, flags, meaning, ...)					\
	FORM(id, name " %0, %1, %3(%2)", RSY, OP_RXY(op),				\
	     OPS(OUT(gr), IN(gr), IN(optADDR64), IMM(u6)), .traits = flags, MEANS(meaning),\
	     __VA_ARGS__)
#define SHIFT_TIED(id, name, op, flags, meaning)					\
	FORM(id, name " %0, %3(%2)", RS_tied, OP_RX(op),				\
	     OPS(OUT(GR32), TIED(GR32, 0), IN(optADDR64), IMM(u6)), .traits = flags,	\
	     MEANS(meaning))
#define EXTRACT(id, name, op, set, ...)							\
	FORM(id, name " %0, %1, %2, %3", RIE_f, OP_RXY(op) | BIT(23),			\
	     OPS(OUT(GR64), IN(GR64), IMM(run), IMM(u6)), MEANS(set("ror(%1, -%3) & %2")),\
	     __VA_ARGS__)
#define MERGE(id, name, op, meaning, ...)						\
	FORM(id, name " %0, %2, %3, %4", RIE_f_tied, OP_RXY(op),			\
	     OPS(OUT(GR64), TIED(GR64, 0), IN(GR64), IMM(run), IMM(u6)),		\
	     MEANS("r = ror(%2, -%4) & %3; " meaning), __VA_ARGS__)

#define COMPARE(id, name, layout, bits, how, ...)					\
	FORM(id, name " %0, %1", layout, bits, OPS(__VA_ARGS__), SETS_FLAGS,		\
	     MEANS("a = %0; b = zext(%1, n); " how))
#define TEST(id, name, op, gr, shift)							\
	FORM(id, name " %0, %1", RI, OP_RI(op), OPS(IN(gr), IMM(u16)), SETS_FLAGS,	\
	     MEANS(MASKED(shift)))
#define BRANCH_R(id, name, op, gr, kind)						\
	FORM(id, name "%2 %0, %1, %3", RIE_b, OP_RXY(op),				\
	     OPS(IN(gr), IN(gr), COND(kind), LABEL(rel16)), JUMPS,			\
	     MEANS("when(test(%2, %0, %1)); jump(%3)"))
#define BRANCH_I(id, name, op, gr, imm, kind)						\
	FORM(id, name "%2 %0, %1, %3", RIE_c, OP_RXY(op),				\
	     OPS(IN(gr), IMM(imm), COND(kind), LABEL(rel16)), JUMPS,			\
	     MEANS("when(test(%2, %0, %1)); jump(%3)"))

#define MEM_RX(id, name, op, data, meaning, ...)					\
	FORM(id, name " %0, %2(%3,%1)", RX, OP_RX(op), OPS(data, AT_SHORT, IN(optADDR64)),\
	     MEANS(meaning), __VA_ARGS__)
#define MEM_RXY(id, name, op, data, meaning, ...)					\
	FORM(id, name " %0, %2(%3,%1)", RXY, OP_RXY(op), OPS(data, AT_LONG, IN(optADDR64)),\
	     MEANS(meaning), __VA_ARGS__)
#define MEM_SI(id, name, op, flags, meaning)						\
	FORM(id, name " %1(%0), %2", SI, OP_RX(op), OPS(AT_SHORT, IMM(u8)), .traits = flags,\
	     MEANS(meaning))
#define MEM_SIY(id, name, op, kind, flags, meaning, ...)				\
	FORM(id, name " %1(%0), %2", SIY, OP_RXY(op), OPS(AT_LONG, IMM(kind)), .traits = flags,\
	     MEANS(meaning), __VA_ARGS__)
#define MEM_SIL(id, name, op, kind, flags, meaning)					\
	FORM(id, name " %1(%0), %2", SIL, (u64)(op) << 32, OPS(AT_SHORT, IMM(kind)),	\
	     .traits = flags, MEANS(meaning))
#define MULTIPLE(id, name, op, act, ...)						\
	FORM(id, name " %0, %1, %3(%2)", RSY, OP_RXY(op), OPS(IN(GR64), IN(GR64), AT_LONG),\
	     EFFECT, MEANS(RANGE_OF(act)), __VA_ARGS__)
#define INTERLOCKED(id, name, op, gr, flags, operator)					\
	FORM(id, name " %0, %1, %3(%2)", RSY, OP_RXY(op), OPS(OUT(gr), IN(gr), AT_LONG),\
	     EFFECT | CC | (flags), Z196,						\
	     MEANS("old = claim(%2 + %3, n >> 3); commit(%2 + %3, n >> 3, old " operator " %1); "\
		   SETCC("old")))
#define SWAP(id, name, op, gr, flags)							\
	FORM(id, name " %0, %2, %4(%3)", RSY_tied, OP_RXY(op),				\
	     OPS(OUT(gr), TIED(gr, 0), IN(gr), AT_LONG), EFFECT | CC | (flags),		\
	     MEANS("old = claim(%3 + %4, n >> 3); %0 = old; equal(old, %1); when(old == %1); "\
		   "commit(%3 + %4, n >> 3, %2)"))

#define ARGUMENTS(role)	role(R2), role(R3), role(R4), role(R5), role(R6)

static const struct rejit_form forms[S390_NR_FORMS] = {
	UNARY(LGR,	"lgr",	 0xb904, GR64, GR64, 0,	   SET("%1")),
	UNARY(LLGCR,	"llgcr", 0xb984, GR64, GR32, ZEXT, SET("zext(%1, 8)")),
	UNARY(LLGHR,	"llghr", 0xb985, GR64, GR32, ZEXT, SET("zext(%1, 16)")),
	UNARY(LLGFR,	"llgfr", 0xb916, GR64, GR32, ZEXT, SET("%1")),
	UNARY(LGBR,	"lgbr",	 0xb906, GR64, GR32, 0,	   SET("sext(%1, 8)")),
	UNARY(LGHR,	"lghr",	 0xb907, GR64, GR32, 0,	   SET("sext(%1, 16)")),
	UNARY(LGFR,	"lgfr",	 0xb914, GR64, GR32, 0,	   SET("sext(%1, 32)")),
	UNARY(LRVR,	"lrvr",	 0xb91f, GR32, GR32, LOW,  SET("bswap(%1, 32)")),
	UNARY(LRVGR,	"lrvgr", 0xb90f, GR64, GR64, 0,	   SET("bswap(%1, 64)")),
	UNARY(LCGR,	"lcgr",	 0xb903, GR64, GR64, CC,   SETCC("-%1")),
	SET_I16(LGHI,	"lghi",	 0xa79, s16, 0,	   "%1"),
	SET_I16(LLILL,	"llill", 0xa5f, u16, ZEXT, "%1"),
	SET_I16(LLILH,	"llilh", 0xa5e, u16, ZEXT, "%1 << 16"),
	SET_I32(LGFI,	"lgfi",	 0xc01, s32, 0,	   "%1"),
	SET_I32(LLILF,	"llilf", 0xc0f, u32, ZEXT, "%1"),
	SET_I32(LLIHF,	"llihf", 0xc0e, u32, 0,	   "%1 << 32"),
	ALU_I32(IILF,	"iilf",	 0xc09, GR32, u32, LOW, SET("%2")),
	MEM_RX(LA,	"la",	 0x41,	 OUT(GR64), SET("%1 + %2 + %3")),
	MEM_RXY(LAY,	"lay",	 0xe371, OUT(GR64), SET("%1 + %2 + %3"), SHORTER(LA)),
	FORM(LARL,	 "larl %0, %1", RIL, OP_RIL(0xc00), OPS(OUT(GR64), ADDRESS(rel32)),
	     MEANS(SET("%1"))),
	FORM(LARL_LOCAL, "larl %0, %1", RIL, OP_RIL(0xc00), OPS(OUT(GR64), LABEL(rel32)),
	     MEANS(SET("%1"))),

	FORM(LOCGR,  "locgr%3 %0, %2", RRF_c, OP_RRE(0xb9e2),
	     OPS(OUT(GR64), TIED(GR64, 0), IN(GR64), COND(cond)), USES_FLAGS, Z196,
	     MEANS(SET("holds(%3) ? %2 : %1"))),
	FORM(LOCGHI, "locghi%3 %0, %2", RIE_g, OP_RXY(0xec46),
	     OPS(OUT(GR64), TIED(GR64, 0), IMM(s16), COND(cond)), USES_FLAGS, Z13,
	     MEANS(SET("holds(%3) ? %2 : %1"))),
	FORM(SELGR,  "selgr%3 %0, %1, %2", RRF_a, OP_RRE(0xb9e3),
	     OPS(OUT(GR64), IN(GR64), IN(GR64), COND(cond)), USES_FLAGS, MISC3,
	     MEANS(SET("holds(%3) ? %1 : %2"))),
	/* The z10's select: a move unless the condition holds. */
	FORM(SKIP_LGR, "j%3 .+8; lgr %0, %2", RI_RRE, 0xa7040004b9040000,
	     OPS(OUT(GR64), TIED(GR64, 0), IN(GR64), COND(cond)), USES_FLAGS,
	     MEANS(SET("holds(%3) ? %1 : %2"))),

	ALU_RR(AR,	"ar",	  0x1a,	  CC | LOW | SWAPS,	   SETCC("%1 + %2")),
	ALU_RRF(ARK,	"ark",	  0xb9f8, GR32, CC | LOW | SWAPS,  "%1 + %2", Z196, SHORTER(AR)),
	ALU_RRE(AGR,	"agr",	  0xb908, GR64, GR64, CC | SWAPS,  SETCC("%1 + %2")),
	ALU_RRF(AGRK,	"agrk",	  0xb9e8, GR64, CC | SWAPS,	   "%1 + %2", Z196),
	ALU_RRE(AGFR,	"agfr",	  0xb918, GR64, GR32, CC,	   SETCC("%1 + sext(%2, 32)")),
	ALU_RRE(ALGFR,	"algfr",  0xb91a, GR64, GR32, CC,	   SETCC("%1 + %2")),
	ALU_I16(AHI,	"ahi",	  0xa7a,  GR32, s16, CC | LOW,	   SETCC("%1 + %2")),
	ALU_I32(AFI,	"afi",	  0xc29,  GR32, s32, CC | LOW,	   SETCC("%1 + %2"), SHORTER(AHI)),
	ALU_I16(AGHI,	"aghi",	  0xa7b,  GR64, s16, CC,	   SETCC("%1 + %2")),
	ALU_I32(AGFI,	"agfi",	  0xc28,  GR64, s32, CC,	   SETCC("%1 + %2"), SHORTER(AGHI)),
	ALU_I32(ALGFI,	"algfi",  0xc2a,  GR64, u32, CC,	   SETCC("%1 + %2")),
	ALU_RR(SR,	"sr",	  0x1b,	  CC | LOW,		   SETCC("%1 - %2")),
	ALU_RRF(SRK,	"srk",	  0xb9f9, GR32, CC | LOW,	   "%1 - %2", Z196, SHORTER(SR)),
	ALU_RRE(SGR,	"sgr",	  0xb909, GR64, GR64, CC,	   SETCC("%1 - %2")),
	ALU_RRF(SGRK,	"sgrk",	  0xb9e9, GR64, CC,		   "%1 - %2", Z196),
	ALU_RRE(SLGFR,	"slgfr",  0xb91b, GR64, GR32, CC,	   SETCC("%1 - %2")),

	ALU_RRE(MSR,	"msr",	  0xb252, GR32, GR32, LOW | SWAPS, SET("%1 * %2")),
	ALU_RRF(MSRKC,	"msrkc",  0xb9fd, GR32, CC | LOW | SWAPS,  "%1 * %2", MISC2),
	ALU_RRE(MSGR,	"msgr",	  0xb90c, GR64, GR64, SWAPS,	   SET("%1 * %2")),
	ALU_RRF(MSGRKC,	"msgrkc", 0xb9ed, GR64, CC | SWAPS,	   "%1 * %2", MISC2),
	ALU_I16(MHI,	"mhi",	  0xa7c,  GR32, s16, LOW,	   SET("%1 * %2")),
	ALU_I32(MSFI,	"msfi",	  0xc21,  GR32, s32, LOW,	   SET("%1 * %2"), SHORTER(MHI)),
	ALU_I16(MGHI,	"mghi",	  0xa7d,  GR64, s16, 0,		   SET("%1 * %2")),
	ALU_I32(MSGFI,	"msgfi",  0xc20,  GR64, s32, 0,		   SET("%1 * %2"), SHORTER(MGHI)),
	WIDE_ODD(MLGR,	"mlgr",	  0xb986, GR64, "%0 = umulh(%2, %3); %1 = %2 * %3"),
	WIDE_ODD(DSGR,	"dsgr",	  0xb90d, GR64, DIVIDE("%3")),
	WIDE_ODD(DSGFR,	"dsgfr",  0xb91d, GR32, DIVIDE("sext(%3, 32)")),
	WIDE_PAIR(DLR,	"dlr",	  0xb997, GR32, LOW, DIVIDE_PAIR(32)),
	WIDE_PAIR(DLGR,	"dlgr",	  0xb987, GR64, 0,   DIVIDE_PAIR(64)),

	ALU_RRE(NGR,	"ngr",	  0xb980, GR64, GR64, CC | SWAPS,  SETCC("%1 & %2")),
	ALU_RRF(NGRK,	"ngrk",	  0xb9e4, GR64, CC | SWAPS,	   "%1 & %2", Z196),
	ALU_RRE(OGR,	"ogr",	  0xb981, GR64, GR64, CC | SWAPS,  SETCC("%1 | %2")),
	ALU_RRF(OGRK,	"ogrk",	  0xb9e6, GR64, CC | SWAPS,	   "%1 | %2", Z196),
	ALU_RRE(XGR,	"xgr",	  0xb982, GR64, GR64, CC | SWAPS,  SETCC("%1 ^ %2")),
	ALU_RRF(XGRK,	"xgrk",	  0xb9e7, GR64, CC | SWAPS,	   "%1 ^ %2", Z196),
	ALU_RRF(NCGRK,	"ncgrk",  0xb9e5, GR64, CC,		   "%1 & ~%2", MISC3),
	ALU_RRF(OCGRK,	"ocgrk",  0xb965, GR64, CC,		   "%1 | ~%2", MISC3),
	ALU_RRF(NOGRK,	"nogrk",  0xb966, GR64, CC | SWAPS,	   "~(%1 | %2)", MISC3),
	ALU_I16(NILL,	"nill",	  0xa57,  GR32, u16, CC | LOW,	   SETCC("%1 & (%2 | ~0xffff)")),
	ALU_I32(NILF,	"nilf",	  0xc0b,  GR32, u32, CC | LOW,	   SETCC("%1 & %2")),
	ALU_I32(NIHF,	"nihf",	  0xc0a,  GR64, u32, CC,	   SETCC("%1 & ~(~%2 << 32)")),
	ALU_I16(OILL,	"oill",	  0xa5b,  GR32, u16, CC | LOW,	   SETCC("%1 | %2")),
	ALU_I32(OILF,	"oilf",	  0xc0d,  GR32, u32, CC | LOW,	   SETCC("%1 | %2"), SHORTER(OILL)),
	ALU_I32(OIHF,	"oihf",	  0xc0c,  GR64, u32, CC,	   SETCC("%1 | %2 << 32")),
	ALU_I32(XILF,	"xilf",	  0xc07,  GR32, u32, CC | LOW,	   SETCC("%1 ^ %2")),
	ALU_I32(XIHF,	"xihf",	  0xc06,  GR64, u32, CC,	   SETCC("%1 ^ %2 << 32")),

	SHIFT(SLLG,	"sllg",	  0xeb0d, GR64, 0,	  SET("%1 << " PLACES)),
	SHIFT(SRLG,	"srlg",	  0xeb0c, GR64, 0,	  SET("%1 >> " PLACES)),
	SHIFT(SRAG,	"srag",	  0xeb0a, GR64, CC,	  SETCC("asr(%1, " PLACES ")")),
	SHIFT(RLLG,	"rllg",	  0xeb1c, GR64, 0,	  SET("ror(%1, -" PLACES ")")),
	SHIFT(RLL,	"rll",	  0xeb1d, GR32, LOW,	  SET("ror(%1, -" PLACES ")")),
	SHIFT(SRLK,	"srlk",	  0xebde, GR32, LOW,	  SET("%1 >> " PLACES), Z196, SHORTER(SRL)),
	SHIFT(SRAK,	"srak",	  0xebdc, GR32, CC | LOW, SETCC("asr(%1, " PLACES ")"), Z196,
	      SHORTER(SRA)),
	SHIFT_TIED(SRL,	"srl",	  0x88,	  LOW,		  SET("%1 >> " PLACES)),
	SHIFT_TIED(SRA,	"sra",	  0x8a,	  CC | LOW,	  SETCC("asr(%1, " PLACES ")")),
	EXTRACT(RISBGZ,	"risbgz", 0xec55, SETCC, SETS_FLAGS),
	EXTRACT(RISBGNZ, "risbgnz", 0xec59, SET, MISC1),
	MERGE(RISBG,	"risbg",  0xec55, SETCC("insert(%1, r, %3)"), SETS_FLAGS),
	MERGE(RISBGN,	"risbgn", 0xec59, SET("insert(%1, r, %3)"), MISC1),
	MERGE(ROSBG,	"rosbg",  0xec56, SETCC("%1 | r"), SETS_FLAGS),
	MERGE(RXSBG,	"rxsbg",  0xec57, SETCC("%1 ^ r"), SETS_FLAGS),

	COMPARE(CR,	"cr",	 RR,  0x1900,	      SIGNED,  IN(GR32), IN(GR32)),
	COMPARE(CLR,	"clr",	 RR,  0x1500,	      LOGICAL, IN(GR32), IN(GR32)),
	COMPARE(CGR,	"cgr",	 RRE, OP_RRE(0xb920), SIGNED,  IN(GR64), IN(GR64)),
	COMPARE(CLGR,	"clgr",	 RRE, OP_RRE(0xb921), LOGICAL, IN(GR64), IN(GR64)),
	COMPARE(CHI,	"chi",	 RI,  OP_RI(0xa7e),   SIGNED,  IN(GR32), IMM(s16)),
	COMPARE(CGHI,	"cghi",	 RI,  OP_RI(0xa7f),   SIGNED,  IN(GR64), IMM(s16)),
	COMPARE(CFI,	"cfi",	 RIL, OP_RIL(0xc2d),  SIGNED,  IN(GR32), IMM(s32)),
	COMPARE(CGFI,	"cgfi",	 RIL, OP_RIL(0xc2c),  SIGNED,  IN(GR64), IMM(s32)),
	COMPARE(CLFI,	"clfi",	 RIL, OP_RIL(0xc2f),  LOGICAL, IN(GR32), IMM(u32)),
	COMPARE(CLGFI,	"clgfi", RIL, OP_RIL(0xc2e),  LOGICAL, IN(GR64), IMM(u32)),
	TEST(TMLL,	"tmll",	 0xa71, GR32, 0),
	TEST(TMLH,	"tmlh",	 0xa70, GR32, 16),
	TEST(TMHL,	"tmhl",	 0xa73, GR64, 32),
	TEST(TMHH,	"tmhh",	 0xa72, GR64, 48),
	BRANCH_R(CRJ,	"crj",	 0xec76, GR32, signed_cond),
	BRANCH_R(CGRJ,	"cgrj",	 0xec64, GR64, signed_cond),
	BRANCH_R(CLRJ,	"clrj",	 0xec77, GR32, logical_cond),
	BRANCH_R(CLGRJ,	"clgrj", 0xec65, GR64, logical_cond),
	BRANCH_I(CIJ,	"cij",	 0xec7e, GR32, s8, signed_cond),
	BRANCH_I(CGIJ,	"cgij",	 0xec7c, GR64, s8, signed_cond),
	BRANCH_I(CLIJ,	"clij",	 0xec7f, GR32, u8, logical_cond),
	BRANCH_I(CLGIJ,	"clgij", 0xec7d, GR64, u8, logical_cond),

	MEM_RXY(LLGC,	"llgc",	 0xe390, OUT(GR64), SET(PEEK(1)), LOADS | ZEXT),
	MEM_RXY(LLGH,	"llgh",	 0xe391, OUT(GR64), SET(PEEK(2)), LOADS | ZEXT),
	MEM_RXY(LLGF,	"llgf",	 0xe316, OUT(GR64), SET(PEEK(4)), LOADS | ZEXT),
	MEM_RXY(LG,	"lg",	 0xe304, OUT(GR64), SET(PEEK(8)), LOADS),
	MEM_RXY(LGB,	"lgb",	 0xe377, OUT(GR64), SET("sext(" PEEK(1) ", 8)"), LOADS),
	MEM_RXY(LGH,	"lgh",	 0xe315, OUT(GR64), SET("sext(" PEEK(2) ", 16)"), LOADS),
	MEM_RXY(LGF,	"lgf",	 0xe314, OUT(GR64), SET("sext(" PEEK(4) ", 32)"), LOADS),
	MEM_RXY(LRV,	"lrv",	 0xe31e, OUT(GR32), SET("bswap(" PEEK(4) ", 32)"), LOADS | LOW),
	MEM_RXY(LRVG,	"lrvg",	 0xe30f, OUT(GR64), SET("bswap(" PEEK(8) ", 64)"), LOADS),
	MEM_RX(STC,	"stc",	 0x42,	 IN(GR32), POKE(1, "%0"), EFFECT),
	MEM_RXY(STCY,	"stcy",	 0xe372, IN(GR32), POKE(1, "%0"), EFFECT, SHORTER(STC)),
	MEM_RX(STH,	"sth",	 0x40,	 IN(GR32), POKE(2, "%0"), EFFECT),
	MEM_RXY(STHY,	"sthy",	 0xe370, IN(GR32), POKE(2, "%0"), EFFECT, SHORTER(STH)),
	MEM_RX(ST,	"st",	 0x50,	 IN(GR32), POKE(4, "%0"), EFFECT),
	MEM_RXY(STY,	"sty",	 0xe350, IN(GR32), POKE(4, "%0"), EFFECT, SHORTER(ST)),
	MEM_RXY(STG,	"stg",	 0xe324, IN(GR64), POKE(8, "%0"), EFFECT),
	MEM_RXY(STRVH,	"strvh", 0xe33f, IN(GR32), POKE(2, "bswap(%0, 16)"), EFFECT),
	MEM_RXY(STRV,	"strv",	 0xe33e, IN(GR32), POKE(4, "bswap(%0, 32)"), EFFECT),
	MEM_RXY(STRVG,	"strvg", 0xe32f, IN(GR64), POKE(8, "bswap(%0, 64)"), EFFECT),
	/* The operands are the ends of a range of registers. */
	MULTIPLE(STMG,	"stmg",	 0xeb24, "save"),
	MULTIPLE(LMG,	"lmg",	 0xeb04, "restore", .clobbers = S390_PRESERVED),
	MEM_SI(MVI,	"mvi",	 0x92,	 REJIT_EFFECT,	    PUT(1)),
	MEM_SIY(MVIY,	"mviy",	 0xeb52, u8, REJIT_EFFECT,  PUT(1), SHORTER(MVI)),
	MEM_SIL(MVHHI,	"mvhhi", 0xe544, s16, REJIT_EFFECT, PUT(2)),
	MEM_SIL(MVHI,	"mvhi",	 0xe54c, s16, REJIT_EFFECT, PUT(4)),
	MEM_SIL(MVGHI,	"mvghi", 0xe548, s16, REJIT_EFFECT, PUT(8)),

	ALU_MEM(AY,	"ay",	 0xe35a, GR32, CC | LOW, 4, SETCC("%1 + m")),
	ALU_MEM(AG,	"ag",	 0xe308, GR64, CC,	 8, SETCC("%1 + m")),
	ALU_MEM(ALGF,	"algf",	 0xe31a, GR64, CC,	 4, SETCC("%1 + m")),
	ALU_MEM(SY,	"sy",	 0xe35b, GR32, CC | LOW, 4, SETCC("%1 - m")),
	ALU_MEM(SG,	"sg",	 0xe309, GR64, CC,	 8, SETCC("%1 - m")),
	ALU_MEM(SLGF,	"slgf",	 0xe31b, GR64, CC,	 4, SETCC("%1 - m")),
	ALU_MEM(MSY,	"msy",	 0xe351, GR32, LOW,	 4, SET("%1 * m")),
	ALU_MEM(MSG,	"msg",	 0xe30c, GR64, 0,	 8, SET("%1 * m")),
	ALU_MEM(NY,	"ny",	 0xe354, GR32, CC | LOW, 4, SETCC("%1 & m")),
	ALU_MEM(NG,	"ng",	 0xe380, GR64, CC,	 8, SETCC("%1 & m")),
	ALU_MEM(OY,	"oy",	 0xe356, GR32, CC | LOW, 4, SETCC("%1 | m")),
	ALU_MEM(OG,	"og",	 0xe381, GR64, CC,	 8, SETCC("%1 | m")),
	ALU_MEM(XY,	"xy",	 0xe357, GR32, CC | LOW, 4, SETCC("%1 ^ m")),
	ALU_MEM(XG,	"xg",	 0xe382, GR64, CC,	 8, SETCC("%1 ^ m")),
	/* From the z196 on, these two are atomic at an aligned address. */
	MEM_SIY(ASI,	"asi",	 0xeb6a, s8, REJIT_EFFECT | CC, "bump(%0 + %1, 4, %2); spoil()"),
	MEM_SIY(AGSI,	"agsi",	 0xeb7a, s8, REJIT_EFFECT | CC, "bump(%0 + %1, 8, %2); spoil()"),
	MEM_RXY(CLY,	"cly",	 0xe355, IN(GR32), "a = %0; b = " PEEK(4) "; " LOGICAL, LOADS | CC),
	MEM_SI(CLI,	"cli",	 0x95,	 REJIT_LOADS | CC, ORDER(1, LOGICAL)),
	MEM_SI(TM,	"tm",	 0x91,	 REJIT_LOADS | CC, "equal(load(%0 + %1, 1) & %2, 0)"),
	MEM_SIL(CLHHSI,	"clhhsi", 0xe555, u16, REJIT_LOADS | CC, ORDER(2, LOGICAL)),
	MEM_SIL(CLFHSI,	"clfhsi", 0xe55d, u16, REJIT_LOADS | CC, ORDER(4, LOGICAL)),
	MEM_SIL(CLGHSI,	"clghsi", 0xe559, u16, REJIT_LOADS | CC, ORDER(8, LOGICAL)),
	MEM_SIL(CHSI,	"chsi",	 0xe55c, s16, REJIT_LOADS | CC,
		ORDER(4, "a = sext(a, 32); " SIGNED)),
	MEM_SIL(CGHSI,	"cghsi", 0xe558, s16, REJIT_LOADS | CC, ORDER(8, SIGNED)),

	INTERLOCKED(LAA,  "laa",  0xebf8, GR32, LOW, "+"),
	INTERLOCKED(LAAG, "laag", 0xebe8, GR64, 0,   "+"),
	INTERLOCKED(LAN,  "lan",  0xebf4, GR32, LOW, "&"),
	INTERLOCKED(LANG, "lang", 0xebe4, GR64, 0,   "&"),
	INTERLOCKED(LAO,  "lao",  0xebf6, GR32, LOW, "|"),
	INTERLOCKED(LAOG, "laog", 0xebe6, GR64, 0,   "|"),
	INTERLOCKED(LAX,  "lax",  0xebf7, GR32, LOW, "^"),
	INTERLOCKED(LAXG, "laxg", 0xebe7, GR64, 0,   "^"),
	SWAP(CSY,	  "csy",  0xeb14, GR32, LOW),
	SWAP(CSG,	  "csg",  0xeb30, GR64, 0),
	FORM(SERIALISE, "bcr 14, 0", E, 0x07e0, EFFECT, Z196, MEANS("")),

	FORM(J,	     "j %0",	RI_target,  0xa7f40000,	OPS(LABEL(rel16)), JUMPS, LONGER(JG),
	     MEANS("jump(%0)")),
	FORM(JG,     "jg %0",	RIL_target, 0xc0f400000000, OPS(LABEL(rel32)), JUMPS,
	     MEANS("jump(%0)")),
	FORM(BRC,    "j%0 %1",	RI,  OP_RI(0xa74),  OPS(COND(cond), LABEL(rel16)), BRANCHES,
	     LONGER(BRCL), MEANS("when(holds(%0)); jump(%1)")),
	FORM(BRCL,   "jg%0 %1",	RIL, OP_RIL(0xc04), OPS(COND(cond), LABEL(rel32)), BRANCHES,
	     MEANS("when(holds(%0)); jump(%1)")),
	FORM(BR,     "br %0",	RR_target, 0x07f0, OPS(IN(ADDR64)), JUMPS, MEANS("jump(%0)")),
	FORM(BASR,	  "basr 14, %0",  RR_target,  0x0de0, OPS(IN(ADDR64)), CALLS,
	     MEANS("call(%0)")),
	FORM(BRASL,	  "brasl 14, %0", RIL_target, 0xc0e500000000, OPS(ADDRESS(rel32)), CALLS,
	     MEANS("call(%0)")),
	FORM(BRASL_LOCAL, "brasl 14, %0", RIL_target, 0xc0e500000000, OPS(LABEL(rel32)), CALLS,
	     MEANS("call(%0)")),
	FORM(EXRL,	  "exrl 0, %0",	  RIL_target, 0xc60000000000, OPS(LABEL(rel32)), EFFECT,
	     MEANS("execute(%0)")),

	PSEUDO(ENTER,  OPS(ARGUMENTS(OUT)), EFFECT),
	PSEUDO(CALL,   OPS(OUT(R2), ARGUMENTS(IN), IMM(any), LABEL(anywhere)), CALLS),
	PSEUDO(RETURN, OPS(IN(R2)), JUMPS),
	PSEUDO(TAIL,   OPS(IN(R2), IN(R3), IN(tcADDR64), LABEL(anywhere)), JUMPS),
	/* The row that the immediate names, with its GR128 pinned to r0 and r1. */
	PSEUDO(ON_ODD,	OPS(OUT(R0), OUT(R1), TIED(R1, 1), IN(GR64), IMM(any))),
	PSEUDO(ON_PAIR,	OPS(OUT(R0), OUT(R1), TIED(R0, 0), TIED(R1, 1), IN(GR64), IMM(any))),
	/* A compare-and-swap loop: old value, scratch, operand, address and an enum ir_op. */
	PSEUDO(ATOMIC32, OPS(EARLY(GR64), EARLY(GR64), IN(GR64), AT_LONG, IMM(any)),
	       EFFECT | CC),
	PSEUDO(ATOMIC64, OPS(EARLY(GR64), EARLY(GR64), IN(GR64), AT_LONG, IMM(any)), EFFECT | CC),
};

const struct rejit_target rejit_s390 = {
	.name = "s390x",
	.word_size = 8,
	.big_endian = true,
	.code_unit = 2,
	.bytes_per_insn = 4,
	FEATURES("z196", "misc1", "z13", "misc2", "misc3", "expoline"),
	.classes = rejit_s390_classes,
	.nr_classes = S390_NR_CLASSES,
	.forms = forms,
	.nr_forms = S390_NR_FORMS,
	.jump = &forms[J],
	.abi = {
		.order = rejit_s390_order,
		.nr_registers = S390_NR_ALLOCATABLE,
		.preserved = S390_PRESERVED,
		.sp = SP,
		.nr_c_arguments = 5,
		.call_area = S390_CALL_AREA,
		.entry = &forms[ENTER],
		.call = &forms[CALL],
		.ret = &forms[RETURN],
		.tail = &forms[TAIL],
	},
	CONVENTION(.sp = 15, .stack_align = 8, .call_area = 152, .link = 14, .zero = NONE,
		   .pc = REJIT_NO_REG, .first_argument = 2, .nr_arguments = 5, .extends = true,
		   .preserved = REGS(6, 13)),
	.can = {
		.divide = REJIT_ALWAYS,
		.select = REJIT_S390_Z196,
		.percpu = REJIT_NEVER,
		.current_task = REJIT_NEVER,
		.divide_traps = true,
		.fast_branches = true,
		.speculate = 1,
	},
	.ops = &rejit_s390_ops,
};
