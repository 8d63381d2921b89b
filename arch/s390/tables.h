/* SPDX-License-Identifier: GPL-2.0 */
/* The names in the z/Architecture tables. */
#ifndef REJIT_S390_TABLES_H
#define REJIT_S390_TABLES_H

#include "arch/s390/s390.h"
#include "arch/table.h"

/* NONE is the 0 in a base or an index field, which names no register. */
enum s390_register {
	R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, R11, R12, R13, R14, SP, NONE,
	S390_NR_REGISTERS
};

#define S390_CALL_CLOBBERS	(REGS(R0, R5) | REG(R14))
#define S390_PRESERVED		REGS(R6, R14)

/*
 * The bytes at the stack pointer that belong to the callee, as the kernel packs
 * them: free space, then a word for each of r6-r15, then the back chain.
 */
#define S390_SAVE_AREA		72
#define S390_BACK_CHAIN		152
#define S390_CALL_AREA		160

enum s390_class {
	CLASS_GR32, CLASS_GR64, CLASS_ADDR64, CLASS_optADDR64, CLASS_tcADDR64, CLASS_GR128,
	CLASS_R0, CLASS_R1, CLASS_R2, CLASS_R3, CLASS_R4, CLASS_R5, CLASS_R6,
	CLASS_CC, CLASS_FP, CLASS_VR, CLASS_AR,
	S390_NR_CLASSES
};

enum s390_kind {
	KIND_any, KIND_anywhere, KIND_cond, KIND_signed_cond, KIND_logical_cond,
	KIND_s8, KIND_u8, KIND_s16, KIND_u16, KIND_s32, KIND_u32, KIND_u6, KIND_run,
	KIND_disp12, KIND_disp20, KIND_rel16, KIND_rel32,
	S390_NR_KINDS
};

/* Rows are named by mnemonic. A Z after RISBG zeroes the bits that are not selected. */
enum s390_form {
	LGR, LGHI, LGFI, LLILL, LLILH, LLILF, LLIHF, IILF, LA, LAY, LARL, LARL_LOCAL,
	LLGCR, LLGHR, LLGFR, LGBR, LGHR, LGFR, LRVR, LRVGR, LCGR,
	LOCGR, LOCGHI, SELGR, SKIP_LGR,

	AR, ARK, AGR, AGRK, AGFR, ALGFR, AHI, AFI, AGHI, AGFI, ALGFI,
	SR, SRK, SGR, SGRK, SLGFR,
	MSR, MSRKC, MSGR, MSGRKC, MHI, MGHI, MSFI, MSGFI, MLGR, DLR, DLGR, DSGR, DSGFR,
	NGR, NGRK, OGR, OGRK, XGR, XGRK, NCGRK, OCGRK, NOGRK,
	NILL, NILF, NIHF, OILL, OILF, OIHF, XILF, XIHF,
	SLLG, SRLG, SRAG, SRL, SRLK, SRA, SRAK, RLL, RLLG,
	RISBG, RISBGN, RISBGZ, RISBGNZ, ROSBG, RXSBG,

	CR, CGR, CLR, CLGR, CHI, CGHI, CFI, CGFI, CLFI, CLGFI, TMLL, TMLH, TMHL, TMHH,
	CRJ, CGRJ, CLRJ, CLGRJ, CIJ, CGIJ, CLIJ, CLGIJ,

	LLGC, LLGH, LLGF, LG, LGB, LGH, LGF, LRV, LRVG, LMG,
	STC, STCY, STH, STHY, ST, STY, STG, STRVH, STRV, STRVG, STMG,
	MVI, MVIY, MVHHI, MVHI, MVGHI,
	AY, AG, ALGF, SY, SG, SLGF, MSY, MSG, NY, NG, OY, OG, XY, XG, ASI, AGSI,
	CLY, CLI, CLHHSI, CLFHSI, CLGHSI, CHSI, CGHSI, TM,
	LAA, LAAG, LAN, LANG, LAO, LAOG, LAX, LAXG, CSY, CSG, SERIALISE,

	J, JG, BRC, BRCL, BRASL, BRASL_LOCAL, BASR, BR, EXRL,

	ENTER, CALL, RETURN, TAIL, ON_ODD, ON_PAIR, ATOMIC32, ATOMIC64,
	S390_NR_FORMS
};

#define S390_NR_ALLOCATABLE	15

extern const struct rejit_class rejit_s390_classes[S390_NR_CLASSES];
extern const struct rejit_immediate rejit_s390_kinds[S390_NR_KINDS];
extern const u8 rejit_s390_order[S390_NR_ALLOCATABLE];
extern const struct rejit_target_ops rejit_s390_ops;

#define CLASS(name)	(&rejit_s390_classes[CLASS_##name])
#define KIND(name)	(&rejit_s390_kinds[KIND_##name])

#endif /* REJIT_S390_TABLES_H */
