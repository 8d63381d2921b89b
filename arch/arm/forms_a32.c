// SPDX-License-Identifier: GPL-2.0
/*
 * The A32 formats and forms, for cores without Thumb-2. A32 lets most operands
 * be sp or pc, but no selection wants that, so the classes are Thumb's.
 */
#include "arch/arm/meanings.h"
#include "arch/arm/tables.h"
#include "arch/arm/timings.h"

#define IMM12		BITS({ 0, 12 })
#define IMM16		BITS({ 0, 12 }, { 16, 4 })
#define SHIFT		BITS({ 7, 5 }, { 5, 2 })
#define FIELD		BITS({ 7, 5 }, { 16, 5 })
#define OFFSET8		BITS({ 0, 4 }, { 8, 4 }, { 23, 1 })

LAYOUT(fixed,	4, IMPLIED);
LAYOUT(alu_i,	4, AT(12), AT(16), IMM12);
LAYOUT(alu_r,	4, AT(12), AT(16), AT(0), SHIFT);
LAYOUT(mov_i,	4, AT(12), IMM12);
LAYOUT(mov_r,	4, AT(12), AT(0), SHIFT);
LAYOUT(movw,	4, AT(12), IMM16);
LAYOUT(movt,	4, AT(12), IMPLIED, IMM16);
LAYOUT(movcc_i,	4, AT(12), IMPLIED, IMM12, AT(28));
LAYOUT(movcc_r,	4, AT(12), IMPLIED, AT(0), AT(28));
LAYOUT(cmp_i,	4, AT(16), IMM12, AT(28));
LAYOUT(cmp_r,	4, AT(16), AT(0), SHIFT);
LAYOUT(cmpcc_r,	4, AT(16), AT(0), AT(28));
LAYOUT(shift,	4, AT(12), AT(0), AT(8));
LAYOUT(mul,	4, AT(16), AT(0), AT(8), AT(12));
LAYOUT(long,	4, AT(12), AT(16), AT(0), AT(8));
LAYOUT(bfx,	4, AT(12), AT(0), FIELD);
LAYOUT(bfi,	4, AT(12), IMPLIED, AT(0), FIELD);
LAYOUT(bfc,	4, AT(12), IMPLIED, FIELD);
LAYOUT(word_i,	4, AT(12), AT(16), BITS({ 0, 12 }, { 23, 1 }));
LAYOUT(half_i,	4, AT(12), AT(16), OFFSET8);
LAYOUT(dual,	4, AT(12), IMPLIED, AT(16), OFFSET8);
LAYOUT(strex,	4, AT(12), AT(0), AT(16));
LAYOUT(strexd,	4, AT(12), AT(0), IMPLIED, AT(16));
LAYOUT(stack,	4, IMM12);
LAYOUT(list,	4, BITS({ 0, 16 }));
LAYOUT(b,	4, BITS({ 0, 24 }));
LAYOUT(bcc,	4, AT(28), BITS({ 0, 24 }));
LAYOUT(blx,	4, BITS({ 24, 1 }, { 0, 24 }));
LAYOUT(bx,	4, AT(0));

/* Families of rows that differ only in mnemonic, opcode and operation. */
#define ALU_I(id, name, bits, does, ...)						\
	FORM(id, name " %0, %1, #%2", alu_i, bits,					\
	     OPS(OUT(rGPR), IN(GPRnopc), IMM(a_modified)),				\
	     TAKES(alu), MEANS(does("%2")), __VA_ARGS__)
#define ALU_R(id, name, bits, does, ...)						\
	FORM(id, name " %0, %1, %2%3", alu_r, bits,					\
	     OPS(OUT(rGPR), IN(rGPR), IN(rGPR), IMM(shift)),				\
	     TAKES(shifted), MEANS(does(SHIFTED2)), __VA_ARGS__)
#define TEST_I(id, name, bits, does)							\
	FORM(id, name " %0, #%1", cmp_i, bits, OPS(IN(rGPR), IMM(a_modified)), SETS_FLAGS,\
	     TAKES(alu), MEANS(does("%1")))
#define TEST_R(id, name, bits, does)							\
	FORM(id, name " %0, %1%2", cmp_r, bits, OPS(IN(rGPR), IN(rGPR), IMM(shift)),	\
	     SETS_FLAGS, TAKES(shifted), MEANS(does(SHIFTED1)))
#define UNARY(id, name, bits, meaning)							\
	FORM(id, name " %0, %1", mov_r, bits, OPS(OUT(rGPR), IN(rGPR)), TAKES(alu), MEANS(meaning))
#define BINARY(id, name, layout, bits, time, meaning, ...)				\
	FORM(id, name " %0, %1, %2", layout, bits,					\
	     OPS(OUT(rGPR), IN(rGPR), IN(rGPR)), TAKES(time), MEANS(meaning), __VA_ARGS__)
#define TERNARY(id, name, bits, meaning, ...)						\
	FORM(id, name " %0, %1, %2, %3", mul, bits,					\
	     OPS(OUT(rGPR), IN(rGPR), IN(rGPR), IN(rGPR)),				\
	     TAKES(multiply), MEANS(meaning), __VA_ARGS__)
#define MEM_I(id, name, layout, bits, size, role, offset, does, ...)			\
	FORM(id, name " %0, [%1, #%2]", layout, bits,					\
	     OPS(role(rGPR), IN(GPRnopc), IMM(offset)),					\
	     AT_OFFSET(size), MEANS(does("%2")), __VA_ARGS__)
#define MEM_R(id, name, bits, role, index, does, ...)					\
	FORM(id, name " %0, [%1, %2%3]", alu_r, bits,					\
	     OPS(role(rGPR), IN(GPRnopc), IN(rGPR), IMM(index)),			\
	     TAKES(memory), MEANS(does(SHIFTED2)), __VA_ARGS__)

static const struct rejit_form forms[ARM_NR_FORMS] = {
	FORM(MOV_I, "mov %0, #%1",  mov_i, 0xe3a00000, OPS(OUT(rGPR), IMM(a_modified)),
	     TAKES(alu), MEANS(SET("%1"))),
	FORM(MOV_R, "mov %0, %1",   mov_r, 0xe1a00000, OPS(OUT(rGPR), IN(GPRnopc)),
	     TAKES(alu), MEANS(SET("%1"))),
	FORM(MVN_I, "mvn %0, #%1",  mov_i, 0xe3e00000, OPS(OUT(rGPR), IMM(a_modified)),
	     TAKES(alu), MEANS(SET("~%1"))),
	FORM(MVN_R, "mvn %0, %1%2", mov_r, 0xe1e00000, OPS(OUT(rGPR), IN(rGPR), IMM(shift)),
	     TAKES(shifted), MEANS(SET("~" SHIFTED1))),
	FORM(MOVW,  "movw %0, #%1", movw,  0xe3000000, OPS(OUT(rGPR), IMM(u16)), V7,
	     TAKES(alu), MEANS(SET("%1"))),
	FORM(MOVT,  "movt %0, #%2", movt,  0xe3400000, OPS(OUT(rGPR), TIED(rGPR, 0), IMM(u16)), V7,
	     TAKES(alu), MEANS(DO_MOVT)),
	FORM(MOVCC_I, "mov%3 %0, #%2", movcc_i, 0x03a00000,
	     OPS(OUT(rGPR), TIED(rGPR, 0), IMM(a_modified), COND(cond)), USES_FLAGS,
	     TAKES(alu), MEANS(DO_MOVCC)),
	FORM(MOVCC_R, "mov%3 %0, %2", movcc_r, 0x01a00000,
	     OPS(OUT(rGPR), TIED(rGPR, 0), IN(rGPR), COND(cond)), USES_FLAGS,
	     TAKES(alu), MEANS(DO_MOVCC)),

	ALU_I(AND_I,  "and",  0xe2000000, DO_AND),
	ALU_R(AND_R,  "and",  0xe0000000, DO_AND),
	ALU_I(BIC_I,  "bic",  0xe3c00000, DO_BIC),
	ALU_R(BIC_R,  "bic",  0xe1c00000, DO_BIC),
	ALU_I(ORR_I,  "orr",  0xe3800000, DO_ORR),
	ALU_R(ORR_R,  "orr",  0xe1800000, DO_ORR),
	ALU_I(EOR_I,  "eor",  0xe2200000, DO_EOR),
	ALU_R(EOR_R,  "eor",  0xe0200000, DO_EOR),
	ALU_I(ADD_I,  "add",  0xe2800000, DO_ADD),
	ALU_R(ADD_R,  "add",  0xe0800000, DO_ADD),
	ALU_I(SUB_I,  "sub",  0xe2400000, DO_SUB),
	ALU_R(SUB_R,  "sub",  0xe0400000, DO_SUB),
	ALU_I(RSB_I,  "rsb",  0xe2600000, DO_RSB),
	ALU_R(RSB_R,  "rsb",  0xe0600000, DO_RSB),
	ALU_I(ADDS_I, "adds", 0xe2900000, DO_ADDS, SETS_FLAGS),
	ALU_R(ADDS_R, "adds", 0xe0900000, DO_ADDS, SETS_FLAGS),
	ALU_I(SUBS_I, "subs", 0xe2500000, DO_SUBS, SETS_FLAGS),
	ALU_R(SUBS_R, "subs", 0xe0500000, DO_SUBS, SETS_FLAGS),
	ALU_I(ADC_I,  "adc",  0xe2a00000, DO_ADC,  USES_FLAGS),
	ALU_R(ADC_R,  "adc",  0xe0a00000, DO_ADC,  USES_FLAGS),
	ALU_I(SBC_I,  "sbc",  0xe2c00000, DO_SBC,  USES_FLAGS),
	ALU_R(SBC_R,  "sbc",  0xe0c00000, DO_SBC,  USES_FLAGS),
	ALU_I(SBCS_I, "sbcs", 0xe2d00000, DO_SBCS, CHAINS_FLAGS),
	ALU_R(SBCS_R, "sbcs", 0xe0d00000, DO_SBCS, CHAINS_FLAGS),

	TEST_I(CMP_I, "cmp",  0xe3500000, DO_CMP),
	TEST_R(CMP_R, "cmp",  0xe1500000, DO_CMP),
	TEST_I(CMN_I, "cmn",  0xe3700000, DO_CMN),
	TEST_I(TST_I, "tst",  0xe3100000, DO_TST),
	TEST_R(TST_R, "tst",  0xe1100000, DO_TST),
	FORM(CMPCC_I, "cmp%2 %0, #%1", cmp_i, 0x03500000,
	     OPS(IN(rGPR), IMM(a_modified), COND(cond)), CHAINS_FLAGS, TAKES(alu), MEANS(DO_CMPCC)),
	FORM(CMPCC_R, "cmp%2 %0, %1", cmpcc_r, 0x01500000,
	     OPS(IN(rGPR), IN(rGPR), COND(cond)), CHAINS_FLAGS, TAKES(alu), MEANS(DO_CMPCC)),

	FORM(SHIFT_I, "mov %0, %1%2", mov_r, 0xe1a00000, OPS(OUT(rGPR), IN(rGPR), IMM(shift)),
	     TAKES(alu), MEANS(SET(SHIFTED1))),
	BINARY(LSL_R, "lsl",   shift, 0xe1a00010, alu, DO_LSL),
	BINARY(LSR_R, "lsr",   shift, 0xe1a00030, alu, DO_LSR),
	BINARY(ASR_R, "asr",   shift, 0xe1a00050, alu, DO_ASR),
	BINARY(UXTAB, "uxtab", alu_r, 0xe6e00070, alu, DO_UXTA(8)),
	BINARY(UXTAH, "uxtah", alu_r, 0xe6f00070, alu, DO_UXTA(16)),
	UNARY(UXTB,   "uxtb",  0xe6ef0070, DO_UXT(8)),
	UNARY(UXTH,   "uxth",  0xe6ff0070, DO_UXT(16)),
	UNARY(SXTB,   "sxtb",  0xe6af0070, DO_SXT(8)),
	UNARY(SXTH,   "sxth",  0xe6bf0070, DO_SXT(16)),
	UNARY(REV,    "rev",   0xe6bf0f30, DO_REV),
	UNARY(REV16,  "rev16", 0xe6bf0fb0, DO_REV16),
	FORM(UBFX, "ubfx %0, %1, %2", bfx, 0xe7e00050, OPS(OUT(rGPR), IN(rGPR), IMM(extract)), V7,
	     TAKES(alu), MEANS(DO_UBFX)),
	FORM(SBFX, "sbfx %0, %1, %2", bfx, 0xe7a00050, OPS(OUT(rGPR), IN(rGPR), IMM(extract)), V7,
	     TAKES(alu), MEANS(DO_SBFX)),
	FORM(BFI,  "bfi %0, %2, %3",  bfi, 0xe7c00010,
	     OPS(OUT(rGPR), TIED(rGPR, 0), IN(rGPR), IMM(insert)), V7, TAKES(alu), MEANS(DO_BFI)),
	FORM(BFC,  "bfc %0, %2",      bfc, 0xe7c0001f,
	     OPS(OUT(rGPR), TIED(rGPR, 0), IMM(insert)), V7, TAKES(alu), MEANS(DO_BFC)),

	BINARY(MUL,  "mul",  mul, 0xe0000090, multiply, DO_MUL),
	BINARY(UDIV, "udiv", mul, 0xe730f010, multiply, DO_UDIV, .needs = REJIT_ARM_DIV),
	BINARY(SDIV, "sdiv", mul, 0xe710f010, multiply, DO_SDIV, .needs = REJIT_ARM_DIV),
	TERNARY(MLA, "mla",  0xe0200090, DO_MLA),
	TERNARY(MLS, "mls",  0xe0600090, DO_MLS, V7),
	FORM(UMULL, "umull %0, %1, %2, %3", long, 0xe0800090,
	     OPS(OUT(rGPR), OUT(rGPR), IN(rGPR), IN(rGPR)), TAKES(multiply), MEANS(DO_UMULL)),

	MEM_I(LDR_I,   "ldr",   word_i, 0xe5100000, 4, OUT, a_offset12, DO_LDR,   LOADS),
	MEM_I(LDRB_I,  "ldrb",  word_i, 0xe5500000, 1, OUT, a_offset12, DO_LDRB,  LOADS),
	MEM_I(LDRH_I,  "ldrh",  half_i, 0xe15000b0, 2, OUT, a_offset8,  DO_LDRH,  LOADS),
	MEM_I(LDRSB_I, "ldrsb", half_i, 0xe15000d0, 1, OUT, a_offset8,  DO_LDRSB, LOADS),
	MEM_I(LDRSH_I, "ldrsh", half_i, 0xe15000f0, 2, OUT, a_offset8,  DO_LDRSH, LOADS),
	MEM_I(STR_I,   "str",   word_i, 0xe5000000, 4, IN,  a_offset12, DO_STR,   EFFECT),
	MEM_I(STRB_I,  "strb",  word_i, 0xe5400000, 1, IN,  a_offset12, DO_STRB,  EFFECT),
	MEM_I(STRH_I,  "strh",  half_i, 0xe14000b0, 2, IN,  a_offset8,  DO_STRH,  EFFECT),
	MEM_R(LDR_R,   "ldr",   0xe7900000, OUT, a_index,  DO_LDR,   LOADS),
	MEM_R(LDRB_R,  "ldrb",  0xe7d00000, OUT, a_index,  DO_LDRB,  LOADS),
	MEM_R(LDRH_R,  "ldrh",  0xe19000b0, OUT, no_shift, DO_LDRH,  LOADS),
	MEM_R(LDRSB_R, "ldrsb", 0xe19000d0, OUT, no_shift, DO_LDRSB, LOADS),
	MEM_R(LDRSH_R, "ldrsh", 0xe19000f0, OUT, no_shift, DO_LDRSH, LOADS),
	MEM_R(STR_R,   "str",   0xe7800000, IN,  a_index,  DO_STR,   EFFECT),
	MEM_R(STRB_R,  "strb",  0xe7c00000, IN,  a_index,  DO_STRB,  EFFECT),
	MEM_R(STRH_R,  "strh",  0xe18000b0, IN,  no_shift, DO_STRH,  EFFECT),
	FORM(LDRD,   "ldrd %0, %1, [%2, #%3]", dual, 0xe14000d0,
	     OPS(OUT(GPRPair), OUT_NEXT(rGPR, 0), IN(GPRnopc), IMM(a_offset8)), LOADS,
	     AT_OFFSET(8), MEANS(DO_LDRD)),
	FORM(STRD,   "strd %0, %1, [%2, #%3]", dual, 0xe14000f0,
	     OPS(IN(GPRPair), IN_NEXT(rGPR, 0), IN(GPRnopc), IMM(a_offset8)), EFFECT,
	     AT_OFFSET(8), MEANS(DO_STRD)),
	FORM(LDREX,  "ldrex %0, [%1]", alu_r, 0xe1900f9f, OPS(OUT(rGPR), IN(GPRnopc)), EFFECT,
	     MEANS(DO_LDREX)),
	FORM(STREX,  "strex %0, %1, [%2]", strex, 0xe1800f90,
	     OPS(EARLY(rGPR), IN(rGPR), IN(GPRnopc)), EFFECT, MEANS(DO_STREX)),
	FORM(LDREXD, "ldrexd %0, %1, [%2]", dual, 0xe1b00f9f,
	     OPS(OUT(GPRPair), OUT_NEXT(rGPR, 0), IN(GPRnopc)), EFFECT, MEANS(DO_LDREXD)),
	FORM(STREXD, "strexd %0, %1, %2, [%3]", strexd, 0xe1a00f90,
	     OPS(EARLY(rGPR), IN(GPRPair), IN_NEXT(rGPR, 1), IN(GPRnopc)), EFFECT,
	     MEANS(DO_STREXD)),
	FORM(DMB,    "dmb ish", fixed, 0xf57ff05b, EFFECT, V7, MEANS("")),
	FORM(DMB_V6, "mcr p15, 0, %0, c7, c10, 5", mov_r, 0xee070fba, OPS(IN(rGPR)), EFFECT,
	     MEANS("")),
	FORM(MRC_PERCPU, "mrc p15, 0, %0, c13, c0, 4", mov_r, 0xee1d0f90, OPS(OUT(rGPR)), LOADS,
	     .needs = REJIT_ARM_PERCPU, MEANS(SET("percpu()"))),
	FORM(MRC_TASK, "mrc p15, 0, %0, c13, c0, 3", mov_r, 0xee1d0f70, OPS(OUT(rGPR)), LOADS,
	     .needs = REJIT_ARM_PERCPU, MEANS(SET("task()"))),

	FORM(SP_ADD, "add sp, sp, #%0", stack, 0xe28dd000, OPS(IMM(a_modified)), EFFECT,
	     MEANS(DO_SP_ADD)),
	FORM(SP_SUB, "sub sp, sp, #%0", stack, 0xe24dd000, OPS(IMM(a_modified)), EFFECT,
	     MEANS(DO_SP_SUB)),
	FORM(PUSH,   "push {%0}", list, 0xe92d0000, OPS(IMM(push)), EFFECT, MEANS(DO_PUSH)),
	FORM(POP,    "pop {%0}",  list, 0xe8bd0000, OPS(IMM(pop)), EFFECT,
	     .clobbers = ARM_PRESERVED, MEANS(DO_POP)),

	FORM(B,	       "b %0",	 b,   0xea000000, OPS(LABEL(a_b24)), JUMPS, MEANS("jump(%0)")),
	FORM(BCC,      "b%0 %1", bcc, 0x0a000000, OPS(COND(cond), LABEL(a_b24)), BRANCHES,
	     MEANS("when(holds(%0)); jump(%1)")),
	FORM(BL_LOCAL, "bl %0",	 b,   0xeb000000, OPS(LABEL(a_b24)), CALLS, MEANS("call(%0)")),
	FORM(BL,       "bl %0",	 b,   0xeb000000, OPS(ADDRESS(a_b24)), CALLS, MEANS("call(%0)")),
	FORM(BLX_I,    "blx %0", blx, 0xfa000000, OPS(ADDRESS(a_blx)), CALLS,
	     MEANS("call(%0 | 1)")),
	FORM(BLX_R,    "blx %0", bx,  0xe12fff30, OPS(IN(rGPR)), CALLS, MEANS("call(%0)")),
	FORM(BX,       "bx %0",	 bx,  0xe12fff10, OPS(IN(rGPR)), JUMPS, MEANS("jump(%0)")),

	ARM_PSEUDOS,
};

const struct rejit_target rejit_a32 = {
	.name = "a32",
	.code_unit = 4,
	.bytes_per_insn = 3,
	ARM_TARGET(forms),
};
