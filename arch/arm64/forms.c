// SPDX-License-Identifier: GPL-2.0
/* The A64 formats and forms. Most instructions have a W row and, next to it, an X row. */
#include "arch/arm64/tables.h"

#define RD		BITS({ 0, 5 })
#define RN		BITS({ 5, 5 })
#define RA		BITS({ 10, 5 })
#define RM		BITS({ 16, 5 })
#define ADDEND		BITS({ 10, 13 })
#define SHIFT		BITS({ 10, 6 }, { 22, 2 })
#define EXTEND		BITS({ 10, 6 })
#define FIELD		BITS({ 10, 12 })
#define CC		BITS({ 12, 4 })

LAYOUT(fixed,	 4, IMPLIED);
LAYOUT(move,	 4, RD, RM);
LAYOUT(wide,	 4, RD, BITS({ 5, 16 }), BITS({ 21, 2 }));
LAYOUT(keep,	 4, RD, IMPLIED, BITS({ 5, 16 }), BITS({ 21, 2 }));
LAYOUT(page,	 4, RD, BITS({ 29, 2 }, { 5, 19 }));
LAYOUT(alu_i,	 4, RD, RN, ADDEND);
LAYOUT(alu_r,	 4, RD, RN, RM, SHIFT);
LAYOUT(alu_e,	 4, RD, RN, RM, EXTEND);
LAYOUT(test_i,	 4, RN, ADDEND);
LAYOUT(test_r,	 4, RN, RM, SHIFT);
LAYOUT(test_e,	 4, RN, RM, EXTEND);
LAYOUT(field,	 4, RD, RN, FIELD);
LAYOUT(insert,	 4, RD, IMPLIED, RN, FIELD);
LAYOUT(right,	 4, RD, RN, BITS({ 16, 6 }));
LAYOUT(data,	 4, RD, RN, RM, RA);
LAYOUT(ccmp,	 4, RN, RM, BITS({ 0, 4 }), CC);
LAYOUT(csel,	 4, RD, RN, RM, CC);
LAYOUT(scaled,	 4, RD, RN, BITS({ 10, 12 }));
LAYOUT(unscaled, 4, RD, RN, BITS({ 12, 9 }));
LAYOUT(indexed,	 4, RD, RN, RM, BITS({ 12, 1 }));
LAYOUT(pair,	 4, RD, RA, RN, BITS({ 15, 7 }));
LAYOUT(stack,	 4, RD, RA, BITS({ 15, 7 }));
LAYOUT(stxr,	 4, RM, RD, RN);
LAYOUT(update,	 4, RM, RN);
LAYOUT(cas,	 4, RM, IMPLIED, RD, RN);
LAYOUT(b,	 4, BITS({ 0, 26 }));
LAYOUT(bcc,	 4, BITS({ 0, 4 }), BITS({ 5, 19 }));
LAYOUT(cbz,	 4, BITS({ 24, 1 }), RD, BITS({ 5, 19 }));
LAYOUT(tbz,	 4, BITS({ 24, 1 }), RD, BITS({ 19, 5 }, { 31, 1 }), BITS({ 5, 14 }));
LAYOUT(br,	 4, RN);

/* Those of Cortex-A53. */
TIMING(alu,	 3, .forwards = true, .slack = 2);
TIMING(shifted,	 3, .forwards = true, .slack = 2, .shifts = true);
TIMING(shift,	 2, .forwards = true, .slack = 2);
TIMING(extract,	 3);
TIMING(multiply, 4, .forwards = true, .slack = 1, .unit = REJIT_MULTIPLIER);
TIMING(memory,	 4, .unit = REJIT_MEMORY_UNIT);

/* The operands of W and X rows, by width, and the timing of the rows that have them. */
#define SP32		GPR32wsp
#define SP64		GPR64xsp
#define BASE		IN(GPR64xsp)

#define RR(n)		OPS(OUT(GPR##n), IN(GPR##n)), TAKES(alu)
#define PRODUCT(n)	OPS(OUT(GPR##n), IN(GPR##n), IN(GPR##n)), TAKES(multiply)
#define ACCUMULATE(n)	OPS(OUT(GPR##n), IN(GPR##n), IN(GPR##n), IN(GPR##n)), TAKES(multiply)
#define HALF(n)		OPS(OUT(GPR##n), IMM(u16), IMM(half##n)), TAKES(alu)
#define KEEP(n)		OPS(OUT(GPR##n), TIED(GPR##n, 0), IMM(u16), IMM(half##n)), TAKES(alu)
#define ARITH_I(n)	OPS(OUT(SP##n), IN(SP##n), IMM(addend)), TAKES(alu)
#define ARITH_R(n)	OPS(OUT(GPR##n), IN(GPR##n), IN(GPR##n), IMM(shift##n)), TAKES(shifted)
#define ARITH_E(n)	OPS(OUT(SP##n), IN(SP##n), IN(GPR32), IMM(extend)), TAKES(shifted)
#define LOGIC_I(n)	OPS(OUT(SP##n), IN(GPR##n), IMM(bitmask##n)), TAKES(alu)
#define LOGIC_R(n)	OPS(OUT(GPR##n), IN(GPR##n), IN(GPR##n), IMM(rotate##n)), TAKES(shifted)
#define SHIFT_R(n)	OPS(OUT(GPR##n), IN(GPR##n), IN(GPR##n)), TAKES(shift)
#define LEFT(n)		OPS(OUT(GPR##n), IN(GPR##n), IMM(left##n)), TAKES(shift)
#define RIGHT(n)	OPS(OUT(GPR##n), IN(GPR##n), IMM(bit##n)), TAKES(shift)
#define FUNNEL(n)	OPS(OUT(GPR##n), IN(GPR##n), IN(GPR##n), IMM(bit##n)), TAKES(extract)
#define EXTRACT(n)	OPS(OUT(GPR##n), IN(GPR##n), IMM(extract##n)), TAKES(shift)
#define DEPOSIT(n)	OPS(OUT(GPR##n), IN(GPR##n), IMM(insert##n)), TAKES(shift)
#define INSERT(n)	OPS(OUT(GPR##n), TIED(GPR##n, 0), IN(GPR##n), IMM(insert##n)), TAKES(shift)
#define INSERT_LOW(n)	OPS(OUT(GPR##n), TIED(GPR##n, 0), IN(GPR##n), IMM(extract##n)), TAKES(shift)
#define COMPARE_I(n)	OPS(IN(SP##n), IMM(addend)), TAKES(alu)
#define COMPARE_R(n)	OPS(IN(GPR##n), IN(GPR##n), IMM(shift##n)), TAKES(shifted)
#define COMPARE_E(n)	OPS(IN(SP##n), IN(GPR32), IMM(extend)), TAKES(shifted)
#define TEST_I(n)	OPS(IN(GPR##n), IMM(bitmask##n)), TAKES(alu)
#define TEST_R(n)	OPS(IN(GPR##n), IN(GPR##n), IMM(rotate##n)), TAKES(shifted)
#define CHAIN_I(n)	OPS(IN(GPR##n), IMM(u5), IMM(nzcv), COND(cond)), TAKES(alu)
#define CHAIN_R(n)	OPS(IN(GPR##n), IN(GPR##n), IMM(nzcv), COND(cond)), TAKES(alu)
#define CHOOSE(n)	OPS(OUT(GPR##n), IN(GPR##n), IN(GPR##n), COND(cond)), TAKES(alu)
#define ON_ZERO(n)	OPS(COND(zero_cond), IN(GPR##n), LABEL(b19))
#define LOAD_TWO(n)	OPS(OUT(GPR##n), OUT(GPR##n), BASE, IMM(pair##n)), AT_OFFSET((n) / 4)
#define STORE_TWO(n)	OPS(IN(GPR##n), IN(GPR##n), BASE, IMM(pair##n)), AT_OFFSET((n) / 4)
#define GET(n)		OPS(OUT(GPR##n), BASE)
#define PUT(n)		OPS(IN(GPR##n), BASE)
#define TRY_PUT(n)	OPS(EARLY(GPR32), IN(GPR##n), BASE)
#define EXCHANGE(n)	OPS(OUT(GPR##n), BASE, IN(GPR##n))
#define REPLACE(n)	OPS(OUT(GPR##n), TIED(GPR##n, 0), IN(GPR##n), BASE)

/* An exclusive loop: the old value, its status, the new value, an address and operands. */
#define MODIFY_LOOP(n)	OPS(EARLY(GPR##n), EARLY(GPR32), EARLY(GPR##n), BASE, IN(GPR##n), IMM(any))
#define COMPARE_LOOP(n)	OPS(EARLY(GPR##n), EARLY(GPR32), IN(GPR##n), BASE, IN(GPR##n))

#define ARGUMENTS(role)	role(X0), role(X1), role(X2), role(X3), role(X4)

#define WORD		REJIT_ZEROES_UPPER
#define SETS		REJIT_WRITES_FLAGS
#define READS		REJIT_READS_FLAGS
#define CALLS		.traits = REJIT_EFFECT | REJIT_JUMPS | SETS, .clobbers = A64_CALL_CLOBBERS

/* Parts of meanings: an operand as the one after it changes it, and a register's size. */
#define SHIFTED(r, how)	"shift(" r ", " how " >> 6, " how " & 63)"
#define WIDENED(r, how)	"(extend(" r ", 8 << (" how " >> 3 & 3), " how " >> 5) << (" how " & 7))"
#define SHIFTED2	SHIFTED("%2", "%3")
#define WIDENED2	WIDENED("%2", "%3")
#define SIZE		"n >> 3"
#define SET(value)	"%0 = " value
#define CHAIN(test)	"c = holds(%3); nzcv(%2); when(c); " test
#define PICK(other)	"%0 = holds(%3) ? %1 : " other
#define AMEND(value)	"old = claim(%1, " SIZE "); commit(%1, " SIZE ", " value ")"
#define FETCH(value)	AMEND(value) "; %0 = old"

/* A W row, and an X row whose opcode differs from it in the bits @x. */
#define BOTH(id, text, layout, bits, x, ops, with, ...)					\
	FORM(id##_W, text, layout, bits, ops(32), .traits = (with) | WORD, __VA_ARGS__),\
	FORM(id##_X, text, layout, (bits) ^ (x), ops(64), .traits = (with), __VA_ARGS__)

#define DATA(id, text, layout, bits, ops, with, meaning)				\
	BOTH(id, text, layout, bits, 0x80000000, ops, with, MEANS(meaning))
#define PURE(id, text, layout, bits, ops, value)					\
	DATA(id, text, layout, bits, ops, 0, SET(value))
#define BITFIELD(id, text, layout, bits, ops, value)					\
	BOTH(id, text, layout, bits, 0x80400000, ops, 0, MEANS(SET(value)))
#define ORDERED(id, text, layout, bits, ops, meaning)					\
	BOTH(id, text, layout, bits, 0x40000000, ops, REJIT_EFFECT, MEANS(meaning))
#define LSE(id, text, layout, bits, ops, meaning)					\
	BOTH(id, text, layout, bits, 0x40000000, ops, REJIT_EFFECT, MEANS(meaning),	\
	     .needs = REJIT_ARM64_LSE)
#define LOOP(id, ops)									\
	PSEUDO(id##_W, ops(32), EFFECT | SETS | WORD), PSEUDO(id##_X, ops(64), EFFECT | SETS)
#define BARE(id, text, bits, meaning, ...)						\
	FORM(id, text, fixed, bits, EFFECT, MEANS(meaning), __VA_ARGS__)

#define PEEK(at, size)		"%0 = load(" at ", " #size ")"
#define PEEK_SIGNED(at, size)	"%0 = sext(load(" at ", " #size "), 8 * " #size ")"
#define POKE(at, size)		"store(" at ", " #size ", %0)"

/* The rows of enum a64_mode. A byte's "lsl #0" is encoded as a shift by its size. */
#define ACCESS(id, head, tail, bits, size, role, class, does, with)				\
	FORM(id##_I, head tail " %0, [%1, #%2]", scaled, (bits) | 0x01000000,		\
	     OPS(role(class), BASE, IMM(offset##size)), with, AT_OFFSET(size),		\
	     MEANS(does("%1 + %2", size))),						\
	FORM(id##_U, head "u" tail " %0, [%1, #%2]", unscaled, bits,			\
	     OPS(role(class), BASE, IMM(unscaled)), with, AT_OFFSET(size),		\
	     MEANS(does("%1 + %2", size))),						\
	FORM(id##_R, head tail " %0, [%1, %2, lsl #%3]", indexed,			\
	     (bits) | 0x00206800 | ((size) == 1) << 12,					\
	     OPS(role(class), BASE, IN(GPR64), IMM(scale##size)), with, TAKES(memory),	\
	     MEANS(does("%1 + (%2 << %3)", size))),					\
	FORM(id##_E, head tail " %0, [%1, %2, uxtw #%3]", indexed,			\
	     (bits) | 0x00204800 | ((size) == 1) << 12,					\
	     OPS(role(class), BASE, IN(GPR32), IMM(scale##size)), with, TAKES(memory),	\
	     MEANS(does("%1 + (%2 << %3)", size)))

static const struct rejit_form forms[A64_NR_FORMS] = {
	PURE(MOV,	"mov %0, %1",		move,	0x2a0003e0, RR,		"%1"),
	PURE(MOVZ,	"movz %0, #%1%2",	wide,	0x52800000, HALF,	"%1 << %2"),
	PURE(MOVN,	"movn %0, #%1%2",	wide,	0x12800000, HALF,	"~(%1 << %2)"),
	PURE(MOVK,	"movk %0, #%2%3",	keep,	0x72800000, KEEP,
	     "insert(%1, %2 << %3, 0xffff << %3)"),
	FORM(ADRP,	"adrp %0, %1",		page,	0x90000000, OPS(OUT(GPR64), ADDRESS(page)),
	     .traits = REJIT_BINDS_NEXT, MEANS(SET("%1"))),

	PURE(ADD_I,	"add %0, %1, #%2",	alu_i,	0x11000000, ARITH_I,	"%1 + %2"),
	PURE(ADD_R,	"add %0, %1, %2%3",	alu_r,	0x0b000000, ARITH_R,	"%1 + " SHIFTED2),
	PURE(ADD_E,	"add %0, %1, %2, %3",	alu_e,	0x0b200000, ARITH_E,	"%1 + " WIDENED2),
	PURE(SUB_I,	"sub %0, %1, #%2",	alu_i,	0x51000000, ARITH_I,	"%1 - %2"),
	PURE(SUB_R,	"sub %0, %1, %2%3",	alu_r,	0x4b000000, ARITH_R,	"%1 - " SHIFTED2),
	PURE(SUB_E,	"sub %0, %1, %2, %3",	alu_e,	0x4b200000, ARITH_E,	"%1 - " WIDENED2),
	PURE(AND_I,	"and %0, %1, #%2",	alu_i,	0x12000000, LOGIC_I,	"%1 & %2"),
	PURE(AND_R,	"and %0, %1, %2%3",	alu_r,	0x0a000000, LOGIC_R,	"%1 & " SHIFTED2),
	PURE(BIC_R,	"bic %0, %1, %2%3",	alu_r,	0x0a200000, LOGIC_R,	"%1 & ~" SHIFTED2),
	PURE(ORR_I,	"orr %0, %1, #%2",	alu_i,	0x32000000, LOGIC_I,	"%1 | %2"),
	PURE(ORR_R,	"orr %0, %1, %2%3",	alu_r,	0x2a000000, LOGIC_R,	"%1 | " SHIFTED2),
	PURE(ORN_R,	"orn %0, %1, %2%3",	alu_r,	0x2a200000, LOGIC_R,	"%1 | ~" SHIFTED2),
	PURE(EOR_I,	"eor %0, %1, #%2",	alu_i,	0x52000000, LOGIC_I,	"%1 ^ %2"),
	PURE(EOR_R,	"eor %0, %1, %2%3",	alu_r,	0x4a000000, LOGIC_R,	"%1 ^ " SHIFTED2),
	PURE(EON_R,	"eon %0, %1, %2%3",	alu_r,	0x4a200000, LOGIC_R,	"%1 ^ ~" SHIFTED2),

	BITFIELD(LSL_I,	"lsl %0, %1, #%2",	field,	0x53000000, LEFT,	"%1 << %2"),
	BOTH(LSR_I,	"lsr %0, %1, #%2",	right,	0x53007c00, 0x80408000, RIGHT, 0,
	     MEANS(SET("%1 >> %2"))),
	BOTH(ASR_I,	"asr %0, %1, #%2",	right,	0x13007c00, 0x80408000, RIGHT, 0,
	     MEANS(SET("asr(%1, %2)"))),
	BITFIELD(EXTR,	"extr %0, %1, %2, #%3",	alu_e,	0x13800000, FUNNEL,
		 "%2 >> %3 | %1 << n - %3"),
	PURE(LSLV,	"lsl %0, %1, %2",	data,	0x1ac02000, SHIFT_R, "%1 << (%2 & n - 1)"),
	PURE(LSRV,	"lsr %0, %1, %2",	data,	0x1ac02400, SHIFT_R, "%1 >> (%2 & n - 1)"),
	PURE(ASRV,	"asr %0, %1, %2",	data,	0x1ac02800, SHIFT_R, "asr(%1, %2 & n - 1)"),
	BITFIELD(UBFX,	"ubfx %0, %1, %2",	field,	0x53000000, EXTRACT, "field(%1, %2)"),
	BITFIELD(UBFIZ,	"ubfiz %0, %1, %2",	field,	0x53000000, DEPOSIT,
		 "%1 << lowest(%2) & %2"),
	BITFIELD(SBFX,	"sbfx %0, %1, %2",	field,	0x13000000, EXTRACT,
		 "sext(field(%1, %2), count(%2))"),
	BITFIELD(BFI,	"bfi %0, %2, %3",	insert,	0x33000000, INSERT,
		 "insert(%1, %2 << lowest(%3), %3)"),
	BITFIELD(BFXIL,	"bfxil %0, %2, %3",	insert,	0x33000000, INSERT_LOW,
		 "insert(%1, field(%2, %3), field(%3, %3))"),
	BOTH(REV,	"rev %0, %1",		data,	0x5ac00800, 0x80000400, RR, 0,
	     MEANS(SET("bswap(%1, n)"))),
	FORM(REV16,	"rev16 %0, %1",		data,	0x5ac00400, RR(32), .traits = WORD,
	     MEANS(SET("ror(bswap(%1, 32), 16)"))),

	PURE(MUL,	"mul %0, %1, %2",	data,	0x1b007c00, PRODUCT,	"%1 * %2"),
	PURE(MADD,	"madd %0, %1, %2, %3",	data,	0x1b000000, ACCUMULATE,	"%3 + %1 * %2"),
	PURE(MSUB,	"msub %0, %1, %2, %3",	data,	0x1b008000, ACCUMULATE,	"%3 - %1 * %2"),
	FORM(UMULL,	"umull %0, %1, %2",	data,	0x9ba07c00,
	     OPS(OUT(GPR64), IN(GPR32), IN(GPR32)), TAKES(multiply), MEANS(SET("%1 * %2"))),
	FORM(UMADDL,	"umaddl %0, %1, %2, %3", data,	0x9ba00000,
	     OPS(OUT(GPR64), IN(GPR32), IN(GPR32), IN(GPR64)), TAKES(multiply),
	     MEANS(SET("%3 + %1 * %2"))),
	FORM(UMULH,	"umulh %0, %1, %2",	data,	0x9bc07c00, PRODUCT(64),
	     MEANS(SET("umulh(%1, %2)"))),
	PURE(UDIV,	"udiv %0, %1, %2",	data,	0x1ac00800, PRODUCT,	"udiv(%1, %2)"),
	PURE(SDIV,	"sdiv %0, %1, %2",	data,	0x1ac00c00, PRODUCT,	"sdiv(%1, %2)"),

	DATA(CMP_I,	"cmp %0, #%1",		test_i,	0x7100001f, COMPARE_I, SETS,
	     "compare(%0, %1)"),
	DATA(CMN_I,	"cmn %0, #%1",		test_i,	0x3100001f, COMPARE_I, SETS,
	     "sum(%0, %1, 0)"),
	DATA(CMP_R,	"cmp %0, %1%2",		test_r,	0x6b00001f, COMPARE_R, SETS,
	     "compare(%0, " SHIFTED("%1", "%2") ")"),
	DATA(CMP_E,	"cmp %0, %1, %2",	test_e,	0x6b20001f, COMPARE_E, SETS,
	     "compare(%0, " WIDENED("%1", "%2") ")"),
	DATA(TST_I,	"tst %0, #%1",		test_i,	0x7200001f, TEST_I, SETS,
	     "equal(%0 & %1, 0)"),
	DATA(TST_R,	"tst %0, %1%2",		test_r,	0x6a00001f, TEST_R, SETS,
	     "equal(%0 & " SHIFTED("%1", "%2") ", 0)"),
	DATA(CCMP_I,	"ccmp %0, #%1, #%2, %3", ccmp,	0x7a400800, CHAIN_I, READS | SETS,
	     CHAIN("compare(%0, %1)")),
	DATA(CCMN_I,	"ccmn %0, #%1, #%2, %3", ccmp,	0x3a400800, CHAIN_I, READS | SETS,
	     CHAIN("sum(%0, %1, 0)")),
	DATA(CCMP_R,	"ccmp %0, %1, #%2, %3",	ccmp,	0x7a400000, CHAIN_R, READS | SETS,
	     CHAIN("compare(%0, %1)")),
	DATA(CSEL,	"csel %0, %1, %2, %3",	csel,	0x1a800000, CHOOSE, READS, PICK("%2")),
	DATA(CSINC,	"csinc %0, %1, %2, %3",	csel,	0x1a800400, CHOOSE, READS, PICK("%2 + 1")),
	DATA(CSINV,	"csinv %0, %1, %2, %3",	csel,	0x5a800000, CHOOSE, READS, PICK("~%2")),
	DATA(CSNEG,	"csneg %0, %1, %2, %3",	csel,	0x5a800400, CHOOSE, READS, PICK("-%2")),

	ACCESS(LDRB,	"ld", "rb",	0x38400000, 1, OUT, GPR32, PEEK,	LOADS | WORD),
	ACCESS(LDRH,	"ld", "rh",	0x78400000, 2, OUT, GPR32, PEEK,	LOADS | WORD),
	ACCESS(LDRW,	"ld", "r",	0xb8400000, 4, OUT, GPR32, PEEK,	LOADS | WORD),
	ACCESS(LDRX,	"ld", "r",	0xf8400000, 8, OUT, GPR64, PEEK,	LOADS),
	ACCESS(LDRSB,	"ld", "rsb",	0x38800000, 1, OUT, GPR64, PEEK_SIGNED,	LOADS),
	ACCESS(LDRSH,	"ld", "rsh",	0x78800000, 2, OUT, GPR64, PEEK_SIGNED,	LOADS),
	ACCESS(LDRSW,	"ld", "rsw",	0xb8800000, 4, OUT, GPR64, PEEK_SIGNED,	LOADS),
	ACCESS(STRB,	"st", "rb",	0x38000000, 1, IN,  GPR32, POKE,	EFFECT),
	ACCESS(STRH,	"st", "rh",	0x78000000, 2, IN,  GPR32, POKE,	EFFECT),
	ACCESS(STRW,	"st", "r",	0xb8000000, 4, IN,  GPR32, POKE,	EFFECT),
	ACCESS(STRX,	"st", "r",	0xf8000000, 8, IN,  GPR64, POKE,	EFFECT),
	DATA(LDP,	"ldp %0, %1, [%2, #%3]", pair,	0x29400000, LOAD_TWO, REJIT_LOADS,
	     "s = " SIZE "; %0 = load(%2 + %3, s); %1 = load(%2 + %3 + s, s)"),
	DATA(STP,	"stp %0, %1, [%2, #%3]", pair,	0x29000000, STORE_TWO, REJIT_EFFECT,
	     "s = " SIZE "; store(%2 + %3, s, %0); store(%2 + %3 + s, s, %1)"),
	FORM(PUSH,	"stp %0, %1, [sp, #%2]!", stack, 0xa98003e0,
	     OPS(IN(GPR64), IN(GPR64), IMM(pair64)), EFFECT,
	     MEANS("sp = sp + %2; store(sp, 8, %0); store(sp + 8, 8, %1)")),
	FORM(POP,	"ldp %0, %1, [sp], #%2", stack,	0xa8c003e0,
	     OPS(OUT(GPR64), OUT(GPR64), IMM(pair64)), EFFECT,
	     MEANS("%0 = load(sp, 8); %1 = load(sp + 8, 8); sp = sp + %2")),

	FORM(LDARB,	"ldarb %0, [%1]",	data,	0x08dffc00, GET(32), EFFECT | WORD,
	     MEANS(PEEK("%1", 1))),
	FORM(LDARH,	"ldarh %0, [%1]",	data,	0x48dffc00, GET(32), EFFECT | WORD,
	     MEANS(PEEK("%1", 2))),
	ORDERED(LDAR,	"ldar %0, [%1]",	data,	0x88dffc00, GET, "%0 = load(%1, " SIZE ")"),
	FORM(STLRB,	"stlrb %0, [%1]",	data,	0x089ffc00, PUT(32), EFFECT,
	     MEANS(POKE("%1", 1))),
	FORM(STLRH,	"stlrh %0, [%1]",	data,	0x489ffc00, PUT(32), EFFECT,
	     MEANS(POKE("%1", 2))),
	ORDERED(STLR,	"stlr %0, [%1]",	data,	0x889ffc00, PUT, "store(%1, " SIZE ", %0)"),
	ORDERED(LDXR,	"ldxr %0, [%1]",	data,	0x885f7c00, GET,
		"%0 = claim(%1, " SIZE ")"),
	ORDERED(STXR,	"stxr %0, %1, [%2]",	stxr,	0x88007c00, TRY_PUT,
		"commit(%2, " SIZE ", %1); %0 = 0"),
	ORDERED(STLXR,	"stlxr %0, %1, [%2]",	stxr,	0x8800fc00, TRY_PUT,
		"commit(%2, " SIZE ", %1); %0 = 0"),
	LSE(STADD,	"stadd %0, [%1]",	update,	0xb820001f, PUT,      AMEND("old + %0")),
	LSE(STCLR,	"stclr %0, [%1]",	update,	0xb820101f, PUT,      AMEND("old & ~%0")),
	LSE(STSET,	"stset %0, [%1]",	update,	0xb820301f, PUT,      AMEND("old | %0")),
	LSE(STEOR,	"steor %0, [%1]",	update,	0xb820201f, PUT,      AMEND("old ^ %0")),
	LSE(LDADDAL,	"ldaddal %2, %0, [%1]",	data,	0xb8e00000, EXCHANGE, FETCH("old + %2")),
	LSE(LDCLRAL,	"ldclral %2, %0, [%1]",	data,	0xb8e01000, EXCHANGE, FETCH("old & ~%2")),
	LSE(LDSETAL,	"ldsetal %2, %0, [%1]",	data,	0xb8e03000, EXCHANGE, FETCH("old | %2")),
	LSE(LDEORAL,	"ldeoral %2, %0, [%1]",	data,	0xb8e02000, EXCHANGE, FETCH("old ^ %2")),
	LSE(SWPAL,	"swpal %2, %0, [%1]",	data,	0xb8e08000, EXCHANGE, FETCH("%2")),
	LSE(CASAL,	"casal %0, %2, [%3]",	cas,	0x88e0fc00, REPLACE,
	    "old = claim(%3, " SIZE "); %0 = old; when(old == %1); commit(%3, " SIZE ", %2)"),

	FORM(B,		"b %0",			b,	0x14000000, OPS(LABEL(b26)), JUMPS,
	     MEANS("jump(%0)")),
	FORM(BCC,	"b.%0 %1",		bcc,	0x54000000, OPS(COND(cond), LABEL(b19)),
	     BRANCHES, MEANS("when(holds(%0)); jump(%1)")),
	DATA(CBZ,	"cb%0 %1, %2",		cbz,	0x34000000, ON_ZERO,
	     REJIT_EFFECT | REJIT_JUMPS, "when(test(%0, %1, 0)); jump(%2)"),
	FORM(TBZ,	"tb%0 %1, #%2, %3",	tbz,	0x36000000,
	     OPS(COND(zero_cond), IN(GPR64), IMM(bit64), LABEL(b14)), JUMPS,
	     MEANS("when(test(%0, %1 & 1 << %2, 0)); jump(%3)")),
	FORM(BL_LOCAL,	"bl %0", b,  0x94000000, OPS(LABEL(b26)),   CALLS, MEANS("call(%0)")),
	FORM(BL,	"bl %0", b,  0x94000000, OPS(ADDRESS(b26)), CALLS, MEANS("call(%0)")),
	FORM(BLR,	"blr %0", br, 0xd63f0000, OPS(IN(GPR64)),   CALLS, MEANS("call(%0)")),
	FORM(BR,	"br %0", br, 0xd61f0000, OPS(IN(tcGPR64)),  JUMPS, MEANS("jump(%0)")),
	FORM(RET,	"ret", fixed, 0xd65f03c0, JUMPS, MEANS("jump(lr)")),

	BARE(NOP,	"nop",		0xd503201f, ""),
	BARE(DMB,	"dmb ish",	0xd5033bbf, ""),
	BARE(DSB,	"dsb nsh",	0xd503379f, ""),
	BARE(ISB,	"isb",		0xd5033fdf, ""),
	BARE(SB,	"sb",		0xd50330ff, "", .needs = REJIT_ARM64_SB),
	BARE(PACIASP,	"paciasp",	0xd503233f, "lr = lr + seal(sp)", .needs = REJIT_ARM64_PAC),
	BARE(AUTIASP,	"autiasp",	0xd50323bf, "lr = lr - seal(sp)", .needs = REJIT_ARM64_PAC),
	BARE(BTI_C,	"bti c",	0xd503245f, "", .needs = REJIT_ARM64_BTI),
	FORM(MRS_EL1,	"mrs %0, tpidr_el1", data, 0xd538d080, OPS(OUT(GPR64)), LOADS,
	     MEANS(SET("percpu()"))),
	FORM(MRS_EL2,	"mrs %0, tpidr_el2", data, 0xd53cd040, OPS(OUT(GPR64)), LOADS,
	     .needs = REJIT_ARM64_VHE, MEANS(SET("percpu()"))),
	FORM(MRS_TASK,	"mrs %0, sp_el0",    data, 0xd5384100, OPS(OUT(GPR64)), LOADS,
	     MEANS(SET("task()"))),

	PSEUDO(ENTER,	OPS(ARGUMENTS(OUT)), EFFECT),
	PSEUDO(CALL,	OPS(OUT(X0), ARGUMENTS(IN), IMM(any), LABEL(anywhere)), CALLS),
	PSEUDO(RETURN,	OPS(IN(X0)), JUMPS),
	PSEUDO(TAIL,	OPS(IN(X0), IN(X1), IN(tcGPR64), LABEL(anywhere)), JUMPS),
	PSEUDO(LOAD_NEAR, OPS(OUT(GPR32), IMM(any)), LOADS | WORD),
	LOOP(UPDATE,	MODIFY_LOOP),
	LOOP(FETCH,	MODIFY_LOOP),
	LOOP(CMPXCHG,	COMPARE_LOOP),
};

const struct rejit_target rejit_arm64 = {
	.name = "arm64",
	.word_size = 8,
	.code_unit = 4,
	.bytes_per_insn = 3,
	FEATURES("lse", "pac", "bti", "vhe", "nospec", "sb"),
	.classes = rejit_arm64_classes,
	.nr_classes = A64_NR_CLASSES,
	.forms = forms,
	.nr_forms = A64_NR_FORMS,
	.jump = &forms[B],
	.nop = &forms[NOP],
	.abi = {
		.order = rejit_arm64_order,
		.nr_registers = A64_NR_ALLOCATABLE,
		.preserved = A64_PRESERVED,
		.sp = SP,
		.nr_c_arguments = REJIT_MAX_ARGS,
		.call_area = A64_FRAME_RECORD,
		.entry = &forms[ENTER],
		.call = &forms[CALL],
		.ret = &forms[RETURN],
		.tail = &forms[TAIL],
	},
	CONVENTION(.sp = SP, .stack_align = 16, .link = 30, .zero = ZR, .pc = REJIT_NO_REG,
		   .first_argument = 0, .nr_arguments = 8, .preserved = REGS(18, 29)),
	.can = {
		.divide = REJIT_ALWAYS,
		.select = REJIT_ALWAYS,
		.percpu = REJIT_ALWAYS,
		.current_task = REJIT_ALWAYS,
		.free_zext = true,
		.scaled_offsets = 4096,
		.speculate = 2,
		.reuse_distance = 10,
	},
	.ops = &rejit_arm64_ops,
};
