// SPDX-License-Identifier: GPL-2.0
/*
 * The Thumb-2 formats and forms. Selection uses the 32-bit rows; each names the
 * 16-bit row that replaces it when the registers and the flags allow. A
 * conditional row is an IT block of one instruction.
 */
#include "arch/arm/meanings.h"
#include "arch/arm/tables.h"
#include "arch/arm/timings.h"

#define LOW(shift)	BITS({ shift, 3 })
#define IMM12		BITS({ 0, 8 }, { 12, 3 }, { 26, 1 })
#define IMM16		BITS({ 0, 8 }, { 12, 3 }, { 26, 1 }, { 16, 4 })
#define SHIFT		BITS({ 6, 2 }, { 12, 3 }, { 4, 2 })
#define FIELD		BITS({ 6, 2 }, { 12, 3 }, { 0, 5 })
#define HIGH_RD		BITS({ 0, 3 }, { 7, 1 })

LAYOUT(fixed,	  4, IMPLIED);
LAYOUT(alu_i,	  4, AT(8), AT(16), IMM12);
LAYOUT(alu_r,	  4, AT(8), AT(16), AT(0), SHIFT);
LAYOUT(mov_i,	  4, AT(8), IMM12);
LAYOUT(mov_r,	  4, AT(8), AT(0), SHIFT);
LAYOUT(movw,	  4, AT(8), IMM16);
LAYOUT(movt,	  4, AT(8), IMPLIED, IMM16);
LAYOUT(cmp_i,	  4, AT(16), IMM12);
LAYOUT(cmp_r,	  4, AT(16), AT(0), SHIFT);
LAYOUT(rrrr,	  4, AT(8), AT(16), AT(0), AT(12));
LAYOUT(long,	  4, AT(12), AT(8), AT(16), AT(0));
LAYOUT(rev,	  4, AT(8), { { { 0, 4 }, { 16, 4 } }, .repeated = true });
LAYOUT(bfx,	  4, AT(8), AT(16), FIELD);
LAYOUT(bfi,	  4, AT(8), IMPLIED, AT(16), FIELD);
LAYOUT(bfc,	  4, AT(8), IMPLIED, FIELD);
LAYOUT(mem_i,	  4, AT(12), AT(16), BITS({ 0, 12 }, { 23, 1 }));
LAYOUT(mem_r,	  4, AT(12), AT(16), AT(0), BITS({ 4, 2 }));
LAYOUT(dual,	  4, AT(12), AT(8), AT(16), BITS({ 0, 8 }, { 23, 1 }));
LAYOUT(strex,	  4, AT(8), AT(12), AT(16));
LAYOUT(strexd,	  4, AT(0), AT(12), AT(8), AT(16));
LAYOUT(stack,	  4, IMM12);
LAYOUT(list,	  4, BITS({ 0, 16 }));
LAYOUT(b,	  4, BITS({ 0, 11 }, { 16, 10 }, { 11, 1 }, { 13, 1 }, { 26, 1 }));
LAYOUT(bcc,	  4, AT(22), BITS({ 0, 11 }, { 16, 6 }, { 13, 1 }, { 11, 1 }, { 26, 1 }));

LAYOUT(it_mov_i,  6, AT(8), IMPLIED, IMM12, AT(36));
LAYOUT(it_cmp_i,  6, AT(16), IMM12, AT(36));
LAYOUT(it_cmp_r,  6, AT(16), AT(0), AT(36));
LAYOUT(it_n_mov,  4, HIGH_RD, IMPLIED, AT(3), AT(20));
LAYOUT(it_n_set,  4, LOW(8), IMPLIED, BITS({ 0, 8 }), AT(20));
LAYOUT(it_n_i8,	  4, LOW(8), BITS({ 0, 8 }), AT(20));
LAYOUT(it_n_rr,	  4, LOW(0), LOW(3), AT(20));

LAYOUT(n_fixed,	  2, IMPLIED);
LAYOUT(n_rr,	  2, LOW(0), LOW(3));
LAYOUT(n_rrr,	  2, LOW(0), LOW(3), LOW(6));
LAYOUT(n_tied,	  2, LOW(0), IMPLIED, LOW(3));
LAYOUT(n_i5,	  2, LOW(0), LOW(3), BITS({ 6, 5 }));
LAYOUT(n_shift,	  2, LOW(0), LOW(3), BITS({ 6, 7 }));
LAYOUT(n_i8,	  2, LOW(8), BITS({ 0, 8 }));
LAYOUT(n_tied_i8, 2, LOW(8), IMPLIED, BITS({ 0, 8 }));
LAYOUT(n_mov,	  2, HIGH_RD, AT(3));
LAYOUT(n_add,	  2, HIGH_RD, IMPLIED, AT(3));
LAYOUT(n_stack,	  2, BITS({ 0, 7 }));
LAYOUT(n_list,	  2, BITS({ 0, 9 }));
LAYOUT(n_bx,	  2, AT(3));
LAYOUT(n_b,	  2, BITS({ 0, 11 }));
LAYOUT(n_bcc,	  2, AT(8), BITS({ 0, 8 }));
LAYOUT(n_cbz,	  2, BITS({ 11, 1 }), LOW(0), BITS({ 3, 5 }, { 9, 1 }));

#define COMMUTING	.traits = REJIT_WRITES_FLAGS | REJIT_COMMUTES

/* Bit 0 of an address to go to keeps the CPU in Thumb. */
#define DO_B		"jump(%0 | 1)"
#define DO_BCC		"when(holds(%0)); jump(%1 | 1)"
#define DO_BL		"call(%0 | 1)"

/* Families of rows that differ only in mnemonic, opcode and operation. */
#define ALU_I(id, name, bits, does, ...)						\
	FORM(id, name " %0, %1, #%2", alu_i, bits,					\
	     OPS(OUT(rGPR), IN(rGPR), IMM(t_modified)), TAKES(alu), MEANS(does("%2")), __VA_ARGS__)
#define ALU_R(id, name, bits, does, ...)						\
	FORM(id, name " %0, %1, %2%3", alu_r, bits,					\
	     OPS(OUT(rGPR), IN(rGPR), IN(rGPR), IMM(shift)),				\
	     TAKES(shifted), MEANS(does(SHIFTED2)), __VA_ARGS__)
#define TEST_I(id, name, bits, does, ...)						\
	FORM(id, name " %0, #%1", cmp_i, bits, OPS(IN(rGPR), IMM(t_modified)),		\
	     SETS_FLAGS, TAKES(alu), MEANS(does("%1")), __VA_ARGS__)
#define TEST_R(id, name, bits, does, ...)						\
	FORM(id, name " %0, %1%2", cmp_r, bits, OPS(IN(rGPR), IN(rGPR), IMM(shift)),	\
	     SETS_FLAGS, TAKES(shifted), MEANS(does(SHIFTED1)), __VA_ARGS__)
#define UNARY(id, name, bits, meaning, ...)						\
	FORM(id, name " %0, %1", mov_r, bits, OPS(OUT(rGPR), IN(rGPR)),			\
	     TAKES(alu), MEANS(meaning), __VA_ARGS__)
#define BINARY(id, name, bits, time, meaning, ...)					\
	FORM(id, name " %0, %1, %2", rrrr, bits, OPS(OUT(rGPR), IN(rGPR), IN(rGPR)),	\
	     TAKES(time), MEANS(meaning), __VA_ARGS__)
#define TERNARY(id, name, bits, meaning)						\
	FORM(id, name " %0, %1, %2, %3", rrrr, bits,					\
	     OPS(OUT(rGPR), IN(rGPR), IN(rGPR), IN(rGPR)), TAKES(multiply), MEANS(meaning))
#define MEM_I(id, name, bits, size, role, does, ...)					\
	FORM(id, name " %0, [%1, #%2]", mem_i, bits,					\
	     OPS(role(rGPR), IN(GPRnopc), IMM(t_offset)),				\
	     AT_OFFSET(size), MEANS(does("%2")), __VA_ARGS__)
#define MEM_R(id, name, bits, role, does, ...)						\
	FORM(id, name " %0, [%1, %2%3]", mem_r, bits,					\
	     OPS(role(rGPR), IN(GPRnopc), IN(rGPR), IMM(t_index)),			\
	     TAKES(memory), MEANS(does(SHIFTED2)), __VA_ARGS__)
#define N_ALU(id, name, bits, meaning, ...)						\
	FORM(id, name " %0, %2", n_tied, bits,						\
	     OPS(OUT(tGPR), TIED(tGPR, 0), IN(tGPR), IMM(no_shift)), MEANS(meaning), __VA_ARGS__)
#define N_SHIFT_R(id, name, bits, meaning)						\
	FORM(id, name " %0, %2", n_tied, bits, OPS(OUT(tGPR), TIED(tGPR, 0), IN(tGPR)),	\
	     SETS_FLAGS, MEANS(SPOILING(meaning)))
#define N_UNARY(id, name, bits, meaning)						\
	FORM(id, name " %0, %1", n_rr, bits, OPS(OUT(tGPR), IN(tGPR)), MEANS(meaning))
#define N_MEM_I(id, name, bits, role, offset, does, ...)				\
	FORM(id, name " %0, [%1, #%2]", n_i5, bits,					\
	     OPS(role(tGPR), IN(tGPR), IMM(offset)), MEANS(does("%2")), __VA_ARGS__)
#define N_MEM_R(id, name, bits, role, does, ...)					\
	FORM(id, name " %0, [%1, %2]", n_rrr, bits,					\
	     OPS(role(tGPR), IN(tGPR), IN(tGPR), IMM(no_shift)), MEANS(does("%2")), __VA_ARGS__)

static const struct rejit_form forms[ARM_NR_FORMS] = {
	FORM(MOV_I,   "mov.w %0, #%1",	mov_i, 0xf04f0000, OPS(OUT(rGPR), IMM(t_modified)),
	     SHORTER(N_MOV_I), TAKES(alu), MEANS(SET("%1"))),
	FORM(MOV_R,   "mov %0, %1",	n_mov, 0x4600,	   OPS(OUT(rGPR), IN(GPRnopc)),
	     TAKES(alu), MEANS(SET("%1"))),
	FORM(MVN_I,   "mvn.w %0, #%1",	mov_i, 0xf06f0000, OPS(OUT(rGPR), IMM(t_modified)),
	     TAKES(alu), MEANS(SET("~%1"))),
	FORM(MVN_R,   "mvn.w %0, %1%2",	mov_r, 0xea6f0000, OPS(OUT(rGPR), IN(rGPR), IMM(shift)),
	     SHORTER(N_MVN), TAKES(shifted), MEANS(SET("~" SHIFTED1))),
	FORM(MOVW,    "movw %0, #%1",	movw,  0xf2400000, OPS(OUT(rGPR), IMM(u16)),
	     TAKES(alu), MEANS(SET("%1"))),
	FORM(MOVT,    "movt %0, #%2",	movt,  0xf2c00000, OPS(OUT(rGPR), TIED(rGPR, 0), IMM(u16)),
	     TAKES(alu), MEANS(DO_MOVT)),
	FORM(MOVCC_I, "it %3; mov%3.w %0, #%2", it_mov_i, 0xbf08f04f0000,
	     OPS(OUT(rGPR), TIED(rGPR, 0), IMM(t_modified), COND(cond)), USES_FLAGS,
	     SHORTER(N_MOVCC_I), TAKES(alu), MEANS(DO_MOVCC)),
	FORM(MOVCC_R, "it %3; mov%3 %0, %2", it_n_mov, 0xbf084600,
	     OPS(OUT(rGPR), TIED(rGPR, 0), IN(rGPR), COND(cond)), USES_FLAGS,
	     TAKES(alu), MEANS(DO_MOVCC)),

	ALU_I(AND_I,  "and.w",	0xf0000000, DO_AND),
	ALU_R(AND_R,  "and.w",	0xea000000, DO_AND,  SHORTER(N_AND)),
	ALU_I(BIC_I,  "bic.w",	0xf0200000, DO_BIC),
	ALU_R(BIC_R,  "bic.w",	0xea200000, DO_BIC,  SHORTER(N_BIC)),
	ALU_I(ORR_I,  "orr.w",	0xf0400000, DO_ORR),
	ALU_R(ORR_R,  "orr.w",	0xea400000, DO_ORR,  SHORTER(N_ORR)),
	ALU_I(ORN_I,  "orn",	0xf0600000, DO_ORN),
	ALU_R(ORN_R,  "orn",	0xea600000, DO_ORN),
	ALU_I(EOR_I,  "eor.w",	0xf0800000, DO_EOR),
	ALU_R(EOR_R,  "eor.w",	0xea800000, DO_EOR,  SHORTER(N_EOR)),
	ALU_R(ADD_R,  "add.w",	0xeb000000, DO_ADD,  SHORTER(N_ADD_R)),
	ALU_I(SUB_I,  "sub.w",	0xf1a00000, DO_SUB,  SHORTER(N_SUB_I8)),
	ALU_R(SUB_R,  "sub.w",	0xeba00000, DO_SUB,  SHORTER(N_SUB_R)),
	ALU_I(RSB_I,  "rsb.w",	0xf1c00000, DO_RSB,  SHORTER(N_NEG)),
	ALU_R(RSB_R,  "rsb",	0xebc00000, DO_RSB),
	ALU_I(ADDS_I, "adds.w",	0xf1100000, DO_ADDS, SETS_FLAGS, SHORTER(N_ADD_I8)),
	ALU_R(ADDS_R, "adds.w",	0xeb100000, DO_ADDS, SETS_FLAGS, SHORTER(N_ADD_R)),
	ALU_I(SUBS_I, "subs.w",	0xf1b00000, DO_SUBS, SETS_FLAGS, SHORTER(N_SUB_I8)),
	ALU_R(SUBS_R, "subs.w",	0xebb00000, DO_SUBS, SETS_FLAGS, SHORTER(N_SUB_R)),
	ALU_I(ADC_I,  "adc.w",	0xf1400000, DO_ADC,  USES_FLAGS),
	ALU_R(ADC_R,  "adc.w",	0xeb400000, DO_ADC,  USES_FLAGS, SHORTER(N_ADC)),
	ALU_I(SBC_I,  "sbc.w",	0xf1600000, DO_SBC,  USES_FLAGS),
	ALU_R(SBC_R,  "sbc.w",	0xeb600000, DO_SBC,  USES_FLAGS, SHORTER(N_SBC)),
	ALU_I(SBCS_I, "sbcs.w",	0xf1700000, DO_SBCS, CHAINS_FLAGS),
	ALU_R(SBCS_R, "sbcs.w",	0xeb700000, DO_SBCS, CHAINS_FLAGS, SHORTER(N_SBC)),
	FORM(ADD_I, "add.w %0, %1, #%2", alu_i, 0xf1000000,
	     OPS(OUT(rGPR), IN(GPRnopc), IMM(t_modified)), SHORTER(N_ADD_I8),
	     TAKES(alu), MEANS(DO_ADD("%2"))),
	FORM(ADDW,  "addw %0, %1, #%2", alu_i, 0xf2000000, OPS(OUT(rGPR), IN(GPRnopc), IMM(u12)),
	     TAKES(alu), MEANS(DO_ADD("%2"))),
	FORM(SUBW,  "subw %0, %1, #%2", alu_i, 0xf2a00000, OPS(OUT(rGPR), IN(rGPR), IMM(u12)),
	     TAKES(alu), MEANS(DO_SUB("%2"))),

	TEST_I(CMP_I, "cmp.w",	0xf1b00f00, DO_CMP, SHORTER(N_CMP_I)),
	TEST_R(CMP_R, "cmp.w",	0xebb00f00, DO_CMP, SHORTER(N_CMP_R)),
	TEST_I(CMN_I, "cmn.w",	0xf1100f00, DO_CMN),
	TEST_I(TST_I, "tst.w",	0xf0100f00, DO_TST),
	TEST_R(TST_R, "tst.w",	0xea100f00, DO_TST, SHORTER(N_TST)),
	FORM(CMPCC_I, "it %2; cmp%2.w %0, #%1", it_cmp_i, 0xbf08f1b00f00,
	     OPS(IN(rGPR), IMM(t_modified), COND(cond)), CHAINS_FLAGS, SHORTER(N_CMPCC_I),
	     TAKES(alu), MEANS(DO_CMPCC)),
	FORM(CMPCC_R, "it %2; cmp%2.w %0, %1", it_cmp_r, 0xbf08ebb00f00,
	     OPS(IN(rGPR), IN(rGPR), COND(cond)), CHAINS_FLAGS, SHORTER(N_CMPCC_R),
	     TAKES(alu), MEANS(DO_CMPCC)),

	FORM(SHIFT_I, "mov.w %0, %1%2", mov_r, 0xea4f0000, OPS(OUT(rGPR), IN(rGPR), IMM(shift)),
	     SHORTER(N_SHIFT), TAKES(alu), MEANS(SET(SHIFTED1))),
	BINARY(LSL_R, "lsl.w",	0xfa00f000, alu, DO_LSL,	SHORTER(N_LSL)),
	BINARY(LSR_R, "lsr.w",	0xfa20f000, alu, DO_LSR,	SHORTER(N_LSR)),
	BINARY(ASR_R, "asr.w",	0xfa40f000, alu, DO_ASR,	SHORTER(N_ASR)),
	UNARY(UXTB,   "uxtb.w",	0xfa5ff080, DO_UXT(8),	SHORTER(N_UXTB)),
	UNARY(UXTH,   "uxth.w",	0xfa1ff080, DO_UXT(16),	SHORTER(N_UXTH)),
	UNARY(SXTB,   "sxtb.w",	0xfa4ff080, DO_SXT(8),	SHORTER(N_SXTB)),
	UNARY(SXTH,   "sxth.w",	0xfa0ff080, DO_SXT(16),	SHORTER(N_SXTH)),
	BINARY(UXTAB, "uxtab",	0xfa50f080, alu, DO_UXTA(8)),
	BINARY(UXTAH, "uxtah",	0xfa10f080, alu, DO_UXTA(16)),
	FORM(UBFX,  "ubfx %0, %1, %2", bfx, 0xf3c00000, OPS(OUT(rGPR), IN(rGPR), IMM(extract)),
	     TAKES(alu), MEANS(DO_UBFX)),
	FORM(SBFX,  "sbfx %0, %1, %2", bfx, 0xf3400000, OPS(OUT(rGPR), IN(rGPR), IMM(extract)),
	     TAKES(alu), MEANS(DO_SBFX)),
	FORM(BFI,   "bfi %0, %2, %3",  bfi, 0xf3600000,
	     OPS(OUT(rGPR), TIED(rGPR, 0), IN(rGPR), IMM(insert)), TAKES(alu), MEANS(DO_BFI)),
	FORM(BFC,   "bfc %0, %2",      bfc, 0xf36f0000, OPS(OUT(rGPR), TIED(rGPR, 0), IMM(insert)),
	     TAKES(alu), MEANS(DO_BFC)),
	FORM(REV,   "rev.w %0, %1",    rev, 0xfa90f080, OPS(OUT(rGPR), IN(rGPR)), SHORTER(N_REV),
	     TAKES(alu), MEANS(DO_REV)),
	FORM(REV16, "rev16.w %0, %1",  rev, 0xfa90f090, OPS(OUT(rGPR), IN(rGPR)), SHORTER(N_REV16),
	     TAKES(alu), MEANS(DO_REV16)),

	BINARY(MUL,   "mul.w",	0xfb00f000, multiply, DO_MUL,  SHORTER(N_MUL)),
	TERNARY(MLA,  "mla",	0xfb000000, DO_MLA),
	TERNARY(MLS,  "mls",	0xfb000010, DO_MLS),
	BINARY(UDIV,  "udiv",	0xfbb0f0f0, multiply, DO_UDIV, .needs = REJIT_ARM_DIV),
	BINARY(SDIV,  "sdiv",	0xfb90f0f0, multiply, DO_SDIV, .needs = REJIT_ARM_DIV),
	FORM(UMULL, "umull %0, %1, %2, %3", long, 0xfba00000,
	     OPS(OUT(rGPR), OUT(rGPR), IN(rGPR), IN(rGPR)), TAKES(multiply), MEANS(DO_UMULL)),

	MEM_I(LDR_I,   "ldr.w",   0xf8500000, 4, OUT, DO_LDR,   LOADS,  SHORTER(N_LDR_I)),
	MEM_R(LDR_R,   "ldr.w",   0xf8500000, OUT, DO_LDR,   LOADS,  SHORTER(N_LDR_R)),
	MEM_I(LDRH_I,  "ldrh.w",  0xf8300000, 2, OUT, DO_LDRH,  LOADS,  SHORTER(N_LDRH_I)),
	MEM_R(LDRH_R,  "ldrh.w",  0xf8300000, OUT, DO_LDRH,  LOADS,  SHORTER(N_LDRH_R)),
	MEM_I(LDRB_I,  "ldrb.w",  0xf8100000, 1, OUT, DO_LDRB,  LOADS,  SHORTER(N_LDRB_I)),
	MEM_R(LDRB_R,  "ldrb.w",  0xf8100000, OUT, DO_LDRB,  LOADS,  SHORTER(N_LDRB_R)),
	MEM_I(LDRSH_I, "ldrsh.w", 0xf9300000, 2, OUT, DO_LDRSH, LOADS),
	MEM_R(LDRSH_R, "ldrsh.w", 0xf9300000, OUT, DO_LDRSH, LOADS,  SHORTER(N_LDRSH_R)),
	MEM_I(LDRSB_I, "ldrsb.w", 0xf9100000, 1, OUT, DO_LDRSB, LOADS),
	MEM_R(LDRSB_R, "ldrsb.w", 0xf9100000, OUT, DO_LDRSB, LOADS,  SHORTER(N_LDRSB_R)),
	MEM_I(STR_I,   "str.w",   0xf8400000, 4, IN,  DO_STR,   EFFECT, SHORTER(N_STR_I)),
	MEM_R(STR_R,   "str.w",   0xf8400000, IN,  DO_STR,   EFFECT, SHORTER(N_STR_R)),
	MEM_I(STRH_I,  "strh.w",  0xf8200000, 2, IN,  DO_STRH,  EFFECT, SHORTER(N_STRH_I)),
	MEM_R(STRH_R,  "strh.w",  0xf8200000, IN,  DO_STRH,  EFFECT, SHORTER(N_STRH_R)),
	MEM_I(STRB_I,  "strb.w",  0xf8000000, 1, IN,  DO_STRB,  EFFECT, SHORTER(N_STRB_I)),
	MEM_R(STRB_R,  "strb.w",  0xf8000000, IN,  DO_STRB,  EFFECT, SHORTER(N_STRB_R)),
	FORM(LDRD,   "ldrd %0, %1, [%2, #%3]", dual, 0xe9500000,
	     OPS(OUT(rGPR), OUT(rGPR), IN(GPRnopc), IMM(t_dual)), LOADS,
	     AT_OFFSET(8), MEANS(DO_LDRD)),
	FORM(STRD,   "strd %0, %1, [%2, #%3]", dual, 0xe9400000,
	     OPS(IN(rGPR), IN(rGPR), IN(GPRnopc), IMM(t_dual)), EFFECT,
	     AT_OFFSET(8), MEANS(DO_STRD)),
	FORM(LDREX,  "ldrex %0, [%1]", mem_r, 0xe8500f00, OPS(OUT(rGPR), IN(GPRnopc)), EFFECT,
	     MEANS(DO_LDREX)),
	FORM(STREX,  "strex %0, %1, [%2]", strex, 0xe8400000,
	     OPS(EARLY(rGPR), IN(rGPR), IN(GPRnopc)), EFFECT, MEANS(DO_STREX)),
	FORM(LDREXD, "ldrexd %0, %1, [%2]", dual, 0xe8d0007f,
	     OPS(OUT(rGPR), OUT(rGPR), IN(GPRnopc)), EFFECT, MEANS(DO_LDREXD)),
	FORM(STREXD, "strexd %0, %1, %2, [%3]", strexd, 0xe8c00070,
	     OPS(EARLY(rGPR), IN(rGPR), IN(rGPR), IN(GPRnopc)), EFFECT, MEANS(DO_STREXD)),
	FORM(DMB,    "dmb ish", fixed, 0xf3bf8f5b, EFFECT, MEANS("")),
	FORM(MRC_PERCPU, "mrc p15, 0, %0, c13, c0, 4", mem_r, 0xee1d0f90, OPS(OUT(rGPR)), LOADS,
	     .needs = REJIT_ARM_PERCPU, MEANS(SET("percpu()"))),
	FORM(MRC_TASK, "mrc p15, 0, %0, c13, c0, 3", mem_r, 0xee1d0f70, OPS(OUT(rGPR)), LOADS,
	     .needs = REJIT_ARM_PERCPU, MEANS(SET("task()"))),

	FORM(SP_ADD, "addw sp, sp, #%0", stack, 0xf20d0d00, OPS(IMM(u12)), EFFECT,
	     SHORTER(N_SP_ADD), MEANS(DO_SP_ADD)),
	FORM(SP_SUB, "subw sp, sp, #%0", stack, 0xf2ad0d00, OPS(IMM(u12)), EFFECT,
	     SHORTER(N_SP_SUB), MEANS(DO_SP_SUB)),
	FORM(PUSH,   "push.w {%0}",	list,  0xe92d0000, OPS(IMM(push)), EFFECT, SHORTER(N_PUSH),
	     MEANS(DO_PUSH)),
	FORM(POP,    "pop.w {%0}",	list,  0xe8bd0000, OPS(IMM(pop)), EFFECT,
	     .clobbers = ARM_PRESERVED, SHORTER(N_POP), MEANS(DO_POP)),

	FORM(B,	       "b.n %0",   n_b,   0xe000,     OPS(LABEL(t_b11)), JUMPS, LONGER(B_W),
	     MEANS(DO_B)),
	FORM(B_W,      "b.w %0",   b,     0xf0009000, OPS(LABEL(t_b24)), JUMPS, MEANS(DO_B)),
	FORM(BCC,      "b%0.n %1", n_bcc, 0xd000,     OPS(COND(cond), LABEL(t_b8)), BRANCHES,
	     LONGER(BCC_W), MEANS(DO_BCC)),
	FORM(BCC_W,    "b%0.w %1", bcc,   0xf0008000, OPS(COND(cond), LABEL(t_b20)), BRANCHES,
	     MEANS(DO_BCC)),
	FORM(CBZ,      "cb%0 %1, %2", n_cbz, 0xb100,
	     OPS(COND(zero_cond), IN(tGPR), LABEL(t_cbz)), JUMPS,
	     MEANS("when(test(%0, %1, 0)); jump(%2 | 1)")),
	FORM(BL_LOCAL, "bl %0",	 b,    0xf000d000, OPS(LABEL(t_b24)),	CALLS, MEANS(DO_BL)),
	FORM(BL,       "bl %0",	 b,    0xf000d000, OPS(ADDRESS(t_b24)),	CALLS, MEANS(DO_BL)),
	FORM(BLX_I,    "blx %0", b,    0xf000c000, OPS(ADDRESS(t_blx)),	CALLS, MEANS("call(%0)")),
	FORM(BLX_R,    "blx %0", n_bx, 0x4780,	   OPS(IN(rGPR)),	CALLS, MEANS("call(%0)")),
	FORM(BX,       "bx %0",	 n_bx, 0x4700,	   OPS(IN(rGPR)),	JUMPS, MEANS("jump(%0)")),
	FORM(NOP,      "nop",	 n_fixed, 0xbf00,  EFFECT, MEANS("")),

	FORM(N_MOV_I,  "movs.n %0, #%1", n_i8, 0x2000, OPS(OUT(tGPR), IMM(u8)), SETS_FLAGS,
	     MEANS(SPOILING(SET("%1")))),
	FORM(N_MVN,    "mvns.n %0, %1",	 n_rr, 0x43c0, OPS(OUT(tGPR), IN(tGPR), IMM(no_shift)),
	     SETS_FLAGS, MEANS(SPOILING(SET("~%1")))),
	FORM(N_MOVCC_I, "it %3; mov%3.n %0, #%2", it_n_set, 0xbf082000,
	     OPS(OUT(tGPR), TIED(tGPR, 0), IMM(u8), COND(cond)), USES_FLAGS, MEANS(DO_MOVCC)),
	N_ALU(N_AND, "ands.n", 0x4000, SPOILING(DO_AND("%2")),	COMMUTING),
	N_ALU(N_BIC, "bics.n", 0x4380, SPOILING(DO_BIC("%2")),	SETS_FLAGS),
	N_ALU(N_ORR, "orrs.n", 0x4300, SPOILING(DO_ORR("%2")),	COMMUTING),
	N_ALU(N_EOR, "eors.n", 0x4040, SPOILING(DO_EOR("%2")),	COMMUTING),
	N_ALU(N_ADC, "adcs.n", 0x4140, DO_ADCS("%2"),		CHAINS_FLAGS | REJIT_COMMUTES),
	N_ALU(N_SBC, "sbcs.n", 0x4180, DO_SBCS("%2"),		CHAINS_FLAGS),
	FORM(N_ADD_I8, "adds.n %0, #%2", n_tied_i8, 0x3000, OPS(OUT(tGPR), TIED(tGPR, 0), IMM(u8)),
	     SETS_FLAGS, SHORTER(N_ADD_I3), MEANS(DO_ADDS("%2"))),
	FORM(N_ADD_I3, "adds.n %0, %1, #%2", n_rrr, 0x1c00, OPS(OUT(tGPR), IN(tGPR), IMM(u3)),
	     SETS_FLAGS, SHORTER(N_ADD_SP), MEANS(DO_ADDS("%2"))),
	FORM(N_ADD_SP, "add.n %0, %1, #%2", n_tied_i8, 0xa800,
	     OPS(OUT(tGPR), IN(GPRsp), IMM(u8x4)), MEANS(DO_ADD("%2"))),
	FORM(N_ADD_R,  "adds.n %0, %1, %2", n_rrr, 0x1800,
	     OPS(OUT(tGPR), IN(tGPR), IN(tGPR), IMM(no_shift)), SETS_FLAGS, SHORTER(N_ADD_HI),
	     MEANS(DO_ADDS("%2"))),
	FORM(N_ADD_HI, "add.n %0, %2", n_add, 0x4400,
	     OPS(OUT(rGPR), TIED(rGPR, 0), IN(rGPR), IMM(no_shift)), .traits = REJIT_COMMUTES,
	     MEANS(DO_ADD("%2"))),
	FORM(N_SUB_I8, "subs.n %0, #%2", n_tied_i8, 0x3800, OPS(OUT(tGPR), TIED(tGPR, 0), IMM(u8)),
	     SETS_FLAGS, SHORTER(N_SUB_I3), MEANS(DO_SUBS("%2"))),
	FORM(N_SUB_I3, "subs.n %0, %1, #%2", n_rrr, 0x1e00, OPS(OUT(tGPR), IN(tGPR), IMM(u3)),
	     SETS_FLAGS, MEANS(DO_SUBS("%2"))),
	FORM(N_SUB_R,  "subs.n %0, %1, %2", n_rrr, 0x1a00,
	     OPS(OUT(tGPR), IN(tGPR), IN(tGPR), IMM(no_shift)), SETS_FLAGS, MEANS(DO_SUBS("%2"))),
	FORM(N_NEG,    "negs.n %0, %1", n_rr, 0x4240, OPS(OUT(tGPR), IN(tGPR), IMM(zero)),
	     SETS_FLAGS, MEANS(SPOILING(SET("-%1")))),
	FORM(N_CMP_I,  "cmp.n %0, #%1", n_i8, 0x2800, OPS(IN(tGPR), IMM(u8)), SETS_FLAGS,
	     MEANS(DO_CMP("%1"))),
	FORM(N_CMP_R,  "cmp.n %0, %1",	n_rr, 0x4280, OPS(IN(tGPR), IN(tGPR), IMM(no_shift)),
	     SETS_FLAGS, MEANS(DO_CMP("%1"))),
	FORM(N_TST,    "tst.n %0, %1",	n_rr, 0x4200, OPS(IN(tGPR), IN(tGPR), IMM(no_shift)),
	     SETS_FLAGS, MEANS(DO_TST("%1"))),
	FORM(N_CMPCC_I, "it %2; cmp%2.n %0, #%1", it_n_i8, 0xbf082800,
	     OPS(IN(tGPR), IMM(u8), COND(cond)), CHAINS_FLAGS, MEANS(DO_CMPCC)),
	FORM(N_CMPCC_R, "it %2; cmp%2.n %0, %1", it_n_rr, 0xbf084280,
	     OPS(IN(tGPR), IN(tGPR), COND(cond)), CHAINS_FLAGS, MEANS(DO_CMPCC)),
	FORM(N_SHIFT,  "movs.n %0, %1%2", n_shift, 0x0000, OPS(OUT(tGPR), IN(tGPR), IMM(n_shift)),
	     SETS_FLAGS, MEANS(SPOILING(SET(SHIFTED1)))),
	N_SHIFT_R(N_LSL, "lsls.n",  0x4080, DO_LSL),
	N_SHIFT_R(N_LSR, "lsrs.n",  0x40c0, DO_LSR),
	N_SHIFT_R(N_ASR, "asrs.n",  0x4100, DO_ASR),
	N_UNARY(N_UXTB,  "uxtb.n",  0xb2c0, DO_UXT(8)),
	N_UNARY(N_UXTH,  "uxth.n",  0xb280, DO_UXT(16)),
	N_UNARY(N_SXTB,  "sxtb.n",  0xb240, DO_SXT(8)),
	N_UNARY(N_SXTH,  "sxth.n",  0xb200, DO_SXT(16)),
	N_UNARY(N_REV,   "rev.n",   0xba00, DO_REV),
	N_UNARY(N_REV16, "rev16.n", 0xba40, DO_REV16),
	FORM(N_MUL, "muls.n %0, %2, %0", n_tied, 0x4340, OPS(OUT(tGPR), TIED(tGPR, 0), IN(tGPR)),
	     COMMUTING, MEANS(SPOILING(DO_MUL))),

	N_MEM_I(N_LDR_I,   "ldr.n",   0x6800, OUT, u5x4, DO_LDR,   LOADS, SHORTER(N_LDR_SP)),
	N_MEM_R(N_LDR_R,   "ldr.n",   0x5800, OUT,	 DO_LDR,   LOADS),
	N_MEM_I(N_LDRH_I,  "ldrh.n",  0x8800, OUT, u5x2, DO_LDRH,  LOADS),
	N_MEM_R(N_LDRH_R,  "ldrh.n",  0x5a00, OUT,	 DO_LDRH,  LOADS),
	N_MEM_I(N_LDRB_I,  "ldrb.n",  0x7800, OUT, u5,	 DO_LDRB,  LOADS),
	N_MEM_R(N_LDRB_R,  "ldrb.n",  0x5c00, OUT,	 DO_LDRB,  LOADS),
	N_MEM_R(N_LDRSH_R, "ldrsh.n", 0x5e00, OUT,	 DO_LDRSH, LOADS),
	N_MEM_R(N_LDRSB_R, "ldrsb.n", 0x5600, OUT,	 DO_LDRSB, LOADS),
	N_MEM_I(N_STR_I,   "str.n",   0x6000, IN,  u5x4, DO_STR,   EFFECT, SHORTER(N_STR_SP)),
	N_MEM_R(N_STR_R,   "str.n",   0x5000, IN,	 DO_STR,   EFFECT),
	N_MEM_I(N_STRH_I,  "strh.n",  0x8000, IN,  u5x2, DO_STRH,  EFFECT),
	N_MEM_R(N_STRH_R,  "strh.n",  0x5200, IN,	 DO_STRH,  EFFECT),
	N_MEM_I(N_STRB_I,  "strb.n",  0x7000, IN,  u5,	 DO_STRB,  EFFECT),
	N_MEM_R(N_STRB_R,  "strb.n",  0x5400, IN,	 DO_STRB,  EFFECT),
	FORM(N_LDR_SP, "ldr.n %0, [%1, #%2]", n_tied_i8, 0x9800,
	     OPS(OUT(tGPR), IN(GPRsp), IMM(u8x4)), LOADS, MEANS(DO_LDR("%2"))),
	FORM(N_STR_SP, "str.n %0, [%1, #%2]", n_tied_i8, 0x9000,
	     OPS(IN(tGPR), IN(GPRsp), IMM(u8x4)), EFFECT, MEANS(DO_STR("%2"))),
	FORM(N_SP_ADD, "add.n sp, #%0", n_stack, 0xb000, OPS(IMM(u7x4)), EFFECT, MEANS(DO_SP_ADD)),
	FORM(N_SP_SUB, "sub.n sp, #%0", n_stack, 0xb080, OPS(IMM(u7x4)), EFFECT, MEANS(DO_SP_SUB)),
	FORM(N_PUSH,   "push.n {%0}",	n_list,	 0xb400, OPS(IMM(n_push)), EFFECT, MEANS(DO_PUSH)),
	FORM(N_POP,    "pop.n {%0}",	n_list,	 0xbc00, OPS(IMM(n_pop)), EFFECT,
	     .clobbers = ARM_PRESERVED, MEANS(DO_POP)),

	ARM_PSEUDOS,
};

const struct rejit_target rejit_thumb2 = {
	.name = "thumb2",
	.code_unit = 2,
	.bytes_per_insn = 3,
	.entry_bias = 1,
	/* Cortex-A8 erratum 657417: a 32-bit branch across two pages may go astray. */
	.branch_boundary = 4096,
	.nop = &forms[NOP],
	.baseline = REJIT_ARM_V7,
	ARM_TARGET(forms),
};
