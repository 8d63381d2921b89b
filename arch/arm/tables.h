/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names in the ARM tables. Thumb-2 and A32 number their forms alike, so one
 * selector serves both: it asks the table whether a row exists and what it takes.
 */
#ifndef REJIT_ARM_TABLES_H
#define REJIT_ARM_TABLES_H

#include "arch/arm/arm.h"
#include "arch/table.h"

enum arm_register {
	R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, R11, IP, SP, LR, PC,
	ARM_NR_REGISTERS
};

#define ARM_CALL_CLOBBERS	(REGS(R0, R3) | REG(IP) | REG(LR))
#define ARM_PRESERVED		(REGS(R4, R11) | REG(LR))

enum arm_class {
	CLASS_GPR, CLASS_GPRnopc, CLASS_GPRnosp, CLASS_rGPR, CLASS_tGPR, CLASS_hGPR,
	CLASS_tcGPR, CLASS_GPRsp, CLASS_GPRlr, CLASS_GPRPair,
	CLASS_R0, CLASS_R1, CLASS_R2, CLASS_R3, CLASS_R4,
	CLASS_R5, CLASS_R6, CLASS_R7, CLASS_R8, CLASS_R9,
	CLASS_CCR, CLASS_SPR, CLASS_DPR, CLASS_QPR,
	ARM_NR_CLASSES
};

enum arm_kind {
	/* Both instruction sets */
	KIND_any, KIND_anywhere, KIND_cond, KIND_u16, KIND_shift, KIND_no_shift,
	KIND_extract, KIND_insert, KIND_push, KIND_pop,
	/* Thumb-2 */
	KIND_t_modified, KIND_zero, KIND_u3, KIND_u5, KIND_u5x2, KIND_u5x4, KIND_u7x4,
	KIND_u8, KIND_u8x4, KIND_u12, KIND_t_offset, KIND_t_dual, KIND_t_index, KIND_n_shift,
	KIND_n_push, KIND_n_pop, KIND_zero_cond, KIND_t_cbz, KIND_t_b8, KIND_t_b11,
	KIND_t_b20, KIND_t_b24, KIND_t_blx,
	/* A32 */
	KIND_a_modified, KIND_a_offset12, KIND_a_offset8, KIND_a_index, KIND_a_b24, KIND_a_blx,
	ARM_NR_KINDS
};

/* A shift operand is one of these plus an amount; 0 is no shift. */
enum arm_shift {
	ARM_LSL = 0 << 5,
	ARM_LSR = 1 << 5,
	ARM_ASR = 2 << 5,
	ARM_ROR = 3 << 5,
};

/* _I takes an immediate and _R a register, which most rows can shift. N_ is 16 bits. */
enum arm_form {
	MOV_I, MOV_R, MVN_I, MVN_R, MOVW, MOVT, MOVCC_I, MOVCC_R,
	AND_I, AND_R, BIC_I, BIC_R, ORR_I, ORR_R, ORN_I, ORN_R, EOR_I, EOR_R,
	ADD_I, ADD_R, SUB_I, SUB_R, RSB_I, RSB_R, ADDW, SUBW,
	ADDS_I, ADDS_R, SUBS_I, SUBS_R, ADC_I, ADC_R, SBC_I, SBC_R, SBCS_I, SBCS_R,
	CMP_I, CMP_R, CMN_I, TST_I, TST_R, CMPCC_I, CMPCC_R,
	SHIFT_I, LSL_R, LSR_R, ASR_R,
	UXTB, UXTH, SXTB, SXTH, UXTAB, UXTAH, UBFX, SBFX, BFI, BFC, REV, REV16,
	MUL, MLA, MLS, UMULL, UDIV, SDIV,
	LDR_I, LDR_R, LDRH_I, LDRH_R, LDRB_I, LDRB_R, LDRSH_I, LDRSH_R, LDRSB_I, LDRSB_R,
	STR_I, STR_R, STRH_I, STRH_R, STRB_I, STRB_R, LDRD, STRD,
	LDREX, STREX, LDREXD, STREXD, DMB, DMB_V6, MRC_PERCPU, MRC_TASK,
	SP_ADD, SP_SUB, PUSH, POP,
	B, BCC, BL_LOCAL, BL, BLX_I, BLX_R, BX,

	B_W, BCC_W, CBZ, NOP,
	N_MOV_I, N_MVN, N_MOVCC_I, N_AND, N_BIC, N_ORR, N_EOR,
	N_ADD_I3, N_ADD_I8, N_ADD_SP, N_ADD_R, N_ADD_HI, N_SUB_I3, N_SUB_I8, N_SUB_R, N_NEG,
	N_ADC, N_SBC, N_CMP_I, N_CMP_R, N_TST, N_CMPCC_I, N_CMPCC_R,
	N_SHIFT, N_LSL, N_LSR, N_ASR, N_UXTB, N_UXTH, N_SXTB, N_SXTH, N_REV, N_REV16, N_MUL,
	N_LDR_I, N_LDR_SP, N_LDR_R, N_LDRH_I, N_LDRH_R, N_LDRB_I, N_LDRB_R, N_LDRSH_R, N_LDRSB_R,
	N_STR_I, N_STR_SP, N_STR_R, N_STRH_I, N_STRH_R, N_STRB_I, N_STRB_R,
	N_SP_ADD, N_SP_SUB, N_PUSH, N_POP,

	ENTER, CALL, RETURN, TAIL, ATOMIC32, ATOMIC64, CMPXCHG32, CMPXCHG64,
	ARM_NR_FORMS
};

#define ARM_NR_ALLOCATABLE	14

extern const struct rejit_class rejit_arm_classes[ARM_NR_CLASSES];
extern const struct rejit_immediate rejit_arm_kinds[ARM_NR_KINDS];
extern const u8 rejit_arm_order[ARM_NR_ALLOCATABLE];
extern const struct rejit_target_ops rejit_arm_ops;

#define CLASS(name)	(&rejit_arm_classes[CLASS_##name])
#define KIND(name)	(&rejit_arm_kinds[KIND_##name])

#define AT(shift)	BITS({ shift, 4 })

#define CALLS		.traits = REJIT_EFFECT | REJIT_JUMPS | REJIT_WRITES_FLAGS,	\
			.clobbers = ARM_CALL_CLOBBERS
#define LOOPS		.traits = REJIT_EFFECT | REJIT_WRITES_FLAGS
#define V7		.needs = REJIT_ARM_V7

#define ARM_ARGUMENTS(role)								\
	role(R0), role(R1), role(R2), role(R3), role(R4),				\
	role(R5), role(R6), role(R7), role(R8), role(R9)

/*
 * The pseudo-instructions of both tables. An atomic has the old value, scratch
 * registers, the address, its operands and an enum ir_op. Pairs are pinned,
 * since A32's LDREXD and STREXD want an even register and the next.
 */
#define ARM_PSEUDOS									\
	PSEUDO(ENTER, OPS(ARM_ARGUMENTS(OUT)), EFFECT),					\
	PSEUDO(CALL, OPS(OUT(R0), OUT(R1), ARM_ARGUMENTS(IN), IMM(any), LABEL(anywhere)),\
	       CALLS),									\
	PSEUDO(RETURN, OPS(IN(R0), IN(R1)), JUMPS),					\
	PSEUDO(TAIL, OPS(IN(R0), IN(R1), IN(tcGPR), LABEL(anywhere)), JUMPS),		\
	PSEUDO(ATOMIC32, OPS(EARLY(rGPR), EARLY(rGPR), EARLY(rGPR), IN(rGPR), IN(rGPR),	\
			     IMM(any)), LOOPS),						\
	PSEUDO(ATOMIC64, OPS(EARLY(R0), EARLY(R1), EARLY(R2), EARLY(R3), EARLY(rGPR),	\
			     IN(rGPR), IN(rGPR), IN(rGPR), IMM(any)), LOOPS),		\
	PSEUDO(CMPXCHG32, OPS(EARLY(rGPR), EARLY(rGPR), IN(rGPR), IN(rGPR), IN(rGPR)),	\
	       LOOPS),									\
	PSEUDO(CMPXCHG64, OPS(EARLY(R0), EARLY(R1), EARLY(rGPR), IN(rGPR), IN(rGPR),	\
			      IN(rGPR), IN(R2), IN(R3)), LOOPS)

/* The members of struct rejit_target that are the same for both. */
#define ARM_TARGET(table)								\
	.word_size = 4,									\
	FEATURES("v7", "div", "percpu", "fp"),						\
	.classes = rejit_arm_classes,							\
	.nr_classes = ARM_NR_CLASSES,							\
	.forms = (table),								\
	.nr_forms = ARM_NR_FORMS,							\
	.jump = &(table)[B],								\
	.abi = {									\
		.order = rejit_arm_order,						\
		.nr_registers = ARM_NR_ALLOCATABLE,					\
		.reserved = REG(R11),							\
		.reserved_by = REJIT_ARM_FP,						\
		.preserved = ARM_PRESERVED,						\
		.sp = SP,								\
		.nr_c_arguments = 4,							\
		.entry = &(table)[ENTER],						\
		.call = &(table)[CALL],							\
		.ret = &(table)[RETURN],						\
		.tail = &(table)[TAIL],							\
	},										\
	CONVENTION(.sp = 13, .stack_align = 8, .link = 14, .zero = REJIT_NO_REG, .pc = 15,\
		   .first_argument = 0, .nr_arguments = 4, .preserved = REGS(4, 11)),	\
	.can = {									\
		.divide = REJIT_ARM_DIV | REJIT_ARM_V7,					\
		.select = REJIT_ALWAYS,							\
		.percpu = REJIT_ARM_PERCPU,						\
		.current_task = REJIT_ARM_PERCPU,					\
	},										\
	.ops = &rejit_arm_ops

#endif /* REJIT_ARM_TABLES_H */
