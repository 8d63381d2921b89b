/* SPDX-License-Identifier: GPL-2.0 */
/*
 * u32 rejit_s390_enter(const void *ctx, u32 count, const void *entry)
 *
 * Enter an image as the stock JIT's tail calls do: with no frame, and the count in the
 * area that the caller owes it. The image's epilogue returns from here.
 */
#include <linux/linkage.h>
#include <asm/nospec-insn.h>

#define COUNT	64

	GEN_BR_THUNK %r1

	.text
SYM_FUNC_START(rejit_s390_enter)
	st	%r3,COUNT(%r15)
	lgr	%r1,%r4
	BR_EX	%r1
SYM_FUNC_END(rejit_s390_enter)
