/* SPDX-License-Identifier: GPL-2.0 */
/* The names in the arm64 tables. */
#ifndef REJIT_ARM64_TABLES_H
#define REJIT_ARM64_TABLES_H

#include "arch/arm64/arm64.h"
#include "arch/table.h"

/* SP and ZR are both encoded as 31; an operand's class says which of them it may be. */
enum a64_register {
	X0, X1, X2, X3, X4,
	X16 = 16, X17, X18, X19,
	X28 = 28, FP, LR, SP, ZR,
	A64_NR_REGISTERS
};

#define A64_CALL_CLOBBERS	REGS(X0, X17)
#define A64_PRESERVED		REGS(X19, X28)

enum a64_class {
	CLASS_GPR32, CLASS_GPR64, CLASS_GPR32wsp, CLASS_GPR64xsp, CLASS_tcGPR64,
	CLASS_X0, CLASS_X1, CLASS_X2, CLASS_X3, CLASS_X4,
	CLASS_NZCV, CLASS_FPR, CLASS_VPR,
	A64_NR_CLASSES
};

/* A name that ends in 32 or 64 is for operations of that width; in 1 to 8, for that many bytes. */
enum a64_kind {
	KIND_any, KIND_anywhere, KIND_cond, KIND_zero_cond, KIND_nzcv, KIND_u5, KIND_u16,
	KIND_addend, KIND_extend, KIND_bitmask32, KIND_bitmask64, KIND_half32, KIND_half64,
	KIND_shift32, KIND_shift64, KIND_rotate32, KIND_rotate64,
	KIND_bit32, KIND_bit64, KIND_left32, KIND_left64,
	KIND_extract32, KIND_extract64, KIND_insert32, KIND_insert64,
	KIND_offset1, KIND_offset2, KIND_offset4, KIND_offset8, KIND_unscaled,
	KIND_scale1, KIND_scale2, KIND_scale4, KIND_scale8, KIND_pair32, KIND_pair64,
	KIND_b14, KIND_b19, KIND_b26, KIND_page,
	A64_NR_KINDS
};

/* A shift operand is one of these plus an amount; 0 is no shift. */
enum a64_shift {
	A64_LSL = 0 << 6,
	A64_LSR = 1 << 6,
	A64_ASR = 2 << 6,
	A64_ROR = 3 << 6,
};

/* An extend operand is one of these plus a left shift of up to A64_MAX_EXTEND_SHIFT. */
enum a64_extend {
	A64_UXTB = 0 << 3,
	A64_UXTH = 1 << 3,
	A64_UXTW = 2 << 3,
	A64_SXTB = 4 << 3,
	A64_SXTH = 5 << 3,
	A64_SXTW = 6 << 3,
};

#define A64_MAX_EXTEND_SHIFT	4

/* Each load and store has a row for each of these, in this order. */
enum a64_mode {
	A64_SCALED,		/* an unsigned offset, a multiple of the size */
	A64_UNSCALED,		/* a small signed offset */
	A64_INDEXED,		/* an X register, which may be multiplied by the size */
	A64_WORD_INDEXED,	/* likewise a W register, zero-extended */
};

#define WX(id)		id##_W, id##_X
#define MODES(id)	id##_I, id##_U, id##_R, id##_E

/* _I takes an immediate, _R a register that it can shift, and _E one that it extends. */
enum a64_form {
	WX(MOV), WX(MOVZ), WX(MOVN), WX(MOVK), ADRP,
	WX(ADD_I), WX(ADD_R), WX(ADD_E), WX(SUB_I), WX(SUB_R), WX(SUB_E),
	WX(AND_I), WX(AND_R), WX(BIC_R), WX(ORR_I), WX(ORR_R), WX(ORN_R),
	WX(EOR_I), WX(EOR_R), WX(EON_R),
	WX(LSL_I), WX(LSR_I), WX(ASR_I), WX(EXTR), WX(LSLV), WX(LSRV), WX(ASRV),
	WX(UBFX), WX(UBFIZ), WX(SBFX), WX(BFI), WX(BFXIL), WX(REV), REV16,
	WX(MUL), WX(MADD), WX(MSUB), UMULL, UMADDL, UMULH, WX(UDIV), WX(SDIV),
	WX(CMP_I), WX(CMN_I), WX(CMP_R), WX(CMP_E), WX(TST_I), WX(TST_R),
	WX(CCMP_I), WX(CCMN_I), WX(CCMP_R), WX(CSEL), WX(CSINC), WX(CSINV), WX(CSNEG),

	MODES(LDRB), MODES(LDRH), MODES(LDRW), MODES(LDRX),
	MODES(LDRSB), MODES(LDRSH), MODES(LDRSW),
	MODES(STRB), MODES(STRH), MODES(STRW), MODES(STRX),
	WX(LDP), WX(STP), PUSH, POP,
	LDARB, LDARH, WX(LDAR), STLRB, STLRH, WX(STLR), WX(LDXR), WX(STXR), WX(STLXR),
	WX(STADD), WX(STCLR), WX(STSET), WX(STEOR),
	WX(LDADDAL), WX(LDCLRAL), WX(LDSETAL), WX(LDEORAL), WX(SWPAL), WX(CASAL),

	B, BCC, WX(CBZ), TBZ, BL_LOCAL, BL, BLR, BR, RET, NOP,
	DMB, DSB, ISB, SB, PACIASP, AUTIASP, BTI_C, MRS_EL1, MRS_EL2, MRS_TASK,

	ENTER, CALL, RETURN, TAIL, LOAD_NEAR, WX(UPDATE), WX(FETCH), WX(CMPXCHG),
	A64_NR_FORMS
};

#define A64_NR_ALLOCATABLE	28

/* fp and lr, which a function that calls keeps at the bottom of its frame. */
#define A64_FRAME_RECORD	16

extern const struct rejit_class rejit_arm64_classes[A64_NR_CLASSES];
extern const struct rejit_immediate rejit_arm64_kinds[A64_NR_KINDS];
extern const u8 rejit_arm64_order[A64_NR_ALLOCATABLE];
extern const struct rejit_target_ops rejit_arm64_ops;

#define CLASS(name)	(&rejit_arm64_classes[CLASS_##name])
#define KIND(name)	(&rejit_arm64_kinds[KIND_##name])

#endif /* REJIT_ARM64_TABLES_H */
