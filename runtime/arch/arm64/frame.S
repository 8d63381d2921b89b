/* SPDX-License-Identifier: GPL-2.0 */
/*
 * u64 rejit_arm64_enter(const void *ctx, unsigned long *count, const void *entry,
 *			 unsigned long traits)
 *
 * Build the stock JIT's frame, and enter an image as its tail calls do: with the count
 * in x26, or where that points. jit.c has the @traits. The image's epilogue returns from here.
 */
#include <linux/linkage.h>
#include <asm/assembler.h>

	.text
SYM_FUNC_START(rejit_arm64_enter)
	tbz	x3, #0, 0f
	hint	#25			// paciasp
0:	stp	x29, x30, [sp, #-16]!
	mov	x29, sp
	tbz	x3, #1, 1f
	stp	xzr, x26, [sp, #-16]!
	mov	x26, x1
	br	x2

1:	stp	x19, x20, [sp, #-16]!
	stp	x21, x22, [sp, #-16]!
	stp	x25, x26, [sp, #-16]!
	tbz	x3, #2, 2f
	stp	x27, x28, [sp, #-16]!
2:	mov	x25, sp
	ldr	x26, [x1]
	br	x2
SYM_FUNC_END(rejit_arm64_enter)

emit_aarch64_feature_1_and
