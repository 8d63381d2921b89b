/* SPDX-License-Identifier: GPL-2.0 */
/*
 * u64 rejit_arm_enter(const void *ctx, u32 count, const void *entry)
 *
 * Build the stock JIT's frame, and enter an image as its tail calls do. A chain shares
 * one frame, so this one has the largest stack. The image's epilogue returns from here.
 */
#include <linux/linkage.h>
#include <asm/assembler.h>
#include <asm/unwind.h>

#include "runtime/arch/arm/frame.h"

	.text
ENTRY(rejit_arm_enter)
UNWIND(	.fnstart	)
UNWIND(	.cantunwind	)
	push_stock_frame
	str	ip, [ip, #FP_SLOT]
	str	r1, [ip, #COUNT_SLOT]
	mov	r3, #0
	mov	ip, r2
	mov	r2, r0
	bx	ip
UNWIND(	.fnend		)
ENDPROC(rejit_arm_enter)
