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

/* Below the saved registers lie the JIT's slots for BPF registers, then the BPF stack. */
#define SLOTS		80
#define FP_SLOT		16
#define COUNT_SLOT	8
/* The verifier adds a little to the 512 bytes that a program may name. */
#define STACK		544

	.text
ENTRY(rejit_arm_enter)
UNWIND(	.fnstart	)
UNWIND(	.cantunwind	)
#ifdef CONFIG_FRAME_POINTER
	mov	ip, sp
	push	{r4 - r9, fp, ip, lr, pc}
	sub	fp, ip, #4
#else
	push	{r4 - r9, fp, lr}
	mov	fp, sp
#endif
	sub	ip, sp, #SLOTS
	sub	sp, sp, #SLOTS + STACK
	mov	r3, #0
	str	ip, [ip, #FP_SLOT]
	str	r3, [ip, #FP_SLOT + 4]
	str	r1, [ip, #COUNT_SLOT]
	str	r3, [ip, #COUNT_SLOT + 4]
	mov	ip, r2
	mov	r2, r0
	bx	ip
UNWIND(	.fnend		)
ENDPROC(rejit_arm_enter)
