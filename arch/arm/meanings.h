/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The families of meanings that Thumb-2 and A32 share. An operation takes its
 * second source as @x: an immediate, or a register as the operand after it shifts it.
 */
#ifndef REJIT_ARM_MEANINGS_H
#define REJIT_ARM_MEANINGS_H

#define SHIFTED(r, how)	"shift(" r ", " how " >> 5, " how " & 31)"
#define SHIFTED1	SHIFTED("%1", "%2")
#define SHIFTED2	SHIFTED("%2", "%3")
#define SET(value)	"%0 = " value
/* What these leave in the flags is never used. */
#define SPOILING(what)	what "; spoil()"

#define DO_AND(x)	SET("%1 & " x)
#define DO_BIC(x)	SET("%1 & ~" x)
#define DO_ORR(x)	SET("%1 | " x)
#define DO_ORN(x)	SET("%1 | ~" x)
#define DO_EOR(x)	SET("%1 ^ " x)
#define DO_ADD(x)	SET("%1 + " x)
#define DO_SUB(x)	SET("%1 - " x)
#define DO_RSB(x)	SET(x " - %1")
#define DO_ADC(x)	DO_ADD(x) " + carry()"
#define DO_SBC(x)	DO_SUB(x) " - (carry() ^ 1)"
#define DO_ADDS(x)	DO_ADD(x) "; sum(%1, " x ", 0)"
#define DO_SUBS(x)	DO_SUB(x) "; compare(%1, " x ")"
#define DO_ADCS(x)	DO_ADC(x) "; sum(%1, " x ", carry())"
#define DO_SBCS(x)	DO_SBC(x) "; sum(%1, ~" x ", carry())"
#define DO_CMP(x)	"compare(%0, " x ")"
#define DO_CMN(x)	"sum(%0, " x ", 0)"
#define DO_TST(x)	"equal(%0 & " x ", 0)"

#define DO_MOVT		SET("%1 & 0xffff | %2 << 16")
#define DO_MOVCC	SET("holds(%3) ? %2 : %1")
#define DO_CMPCC	"when(holds(%2)); compare(%0, %1)"
#define DO_LSL		SET("%1 << (%2 & 255)")
#define DO_LSR		SET("%1 >> (%2 & 255)")
#define DO_ASR		SET("asr(%1, %2 & 255)")
#define DO_UXT(bits)	SET("zext(%1, " #bits ")")
#define DO_SXT(bits)	SET("sext(%1, " #bits ")")
#define DO_UXTA(bits)	DO_ADD("zext(%2, " #bits ")")
#define DO_UBFX		SET("field(%1, %2)")
#define DO_SBFX		SET("sext(field(%1, %2), count(%2))")
#define DO_BFI		SET("insert(%1, %2 << lowest(%3), %3)")
#define DO_BFC		DO_BIC("%2")
#define DO_REV		SET("bswap(%1, 32)")
#define DO_REV16	SET("ror(bswap(%1, 32), 16)")
#define DO_MUL		SET("%1 * %2")
#define DO_MLA		SET("%3 + %1 * %2")
#define DO_MLS		SET("%3 - %1 * %2")
#define DO_UDIV		SET("udiv(%1, %2)")
#define DO_SDIV		SET("sdiv(%1, %2)")
#define DO_UMULL	"p = %2 * %3; %0 = p; %1 = p >> 32"

#define DO_LDR(x)	SET("load(%1 + " x ", 4)")
#define DO_LDRH(x)	SET("load(%1 + " x ", 2)")
#define DO_LDRB(x)	SET("load(%1 + " x ", 1)")
#define DO_LDRSH(x)	SET("sext(load(%1 + " x ", 2), 16)")
#define DO_LDRSB(x)	SET("sext(load(%1 + " x ", 1), 8)")
#define DO_STR(x)	"store(%1 + " x ", 4, %0)"
#define DO_STRH(x)	"store(%1 + " x ", 2, %0)"
#define DO_STRB(x)	"store(%1 + " x ", 1, %0)"
#define DO_LDRD		"%0 = load(%2 + %3, 4); %1 = load(%2 + %3 + 4, 4)"
#define DO_STRD		"store(%2 + %3, 4, %0); store(%2 + %3 + 4, 4, %1)"
#define DO_LDREX	SET("claim(%1, 4)")
#define DO_STREX	"commit(%2, 4, %1); %0 = 0"
#define DO_LDREXD	"v = claim(%2, 8); %0 = v; %1 = v >> 32"
#define DO_STREXD	"commit(%3, 8, %1 | %2 << 32); %0 = 0"
#define DO_SP_ADD	"sp = sp + %0"
#define DO_SP_SUB	"sp = sp - %0"
#define DO_PUSH		"sp = sp - 4 * count(%0); save(sp, %0)"
#define DO_POP		"restore(sp, %0); sp = sp + 4 * count(%0)"

#endif /* REJIT_ARM_MEANINGS_H */
