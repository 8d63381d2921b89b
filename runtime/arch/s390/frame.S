/* SPDX-License-Identifier: GPL-2.0 */
/*
 * u64 rejit_s390_enter(const void *ctx, unsigned long *count, const void *entry)
 *
 * Call an image where the stock JIT's tail calls enter it, with the count in the area
 * that a caller owes it. The whole chain counts there.
 */
#include <linux/linkage.h>
#include <asm/asm-offsets.h>
#include <asm/nospec-insn.h>
#include <asm/ptrace.h>

#define COUNT		64
#define SAVED_R13	(__SF_GPRS + (13 - 6) * 8)

	GEN_BR_THUNK %r1
	GEN_BR_THUNK %r14

	.text
SYM_FUNC_START(rejit_s390_enter)
	stmg	%r13,%r15,SAVED_R13(%r15)
	lgr	%r1,%r15
	aghi	%r15,-STACK_FRAME_OVERHEAD
	stg	%r1,__SF_BACKCHAIN(%r15)
	lgr	%r13,%r3
	lg	%r1,0(%r13)
	st	%r1,COUNT(%r15)
	lgr	%r1,%r4
	BASR_EX	%r14,%r1
	llgf	%r1,COUNT(%r15)
	stg	%r1,0(%r13)
	lmg	%r13,%r15,STACK_FRAME_OVERHEAD+SAVED_R13(%r15)
	BR_EX	%r14
SYM_FUNC_END(rejit_s390_enter)
