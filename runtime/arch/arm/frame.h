/* SPDX-License-Identifier: GPL-2.0 */
/* The frame of the stock JIT for 32-bit ARM, for assembly code that builds one or leaves one. */
#ifndef REJIT_ARM_FRAME_H
#define REJIT_ARM_FRAME_H

/* Below the saved registers lie the JIT's slots for BPF registers, then the BPF stack. */
#define SLOTS		80
#define FP_SLOT		16
#define COUNT_SLOT	8
/* A chain shares one frame. The verifier adds a little to the 512 bytes that a program may name. */
#define STACK		552

#ifdef CONFIG_FRAME_POINTER
#define PROLOGUE_SIZE	40
#define SAVED_BELOW_FP	36
#else
#define PROLOGUE_SIZE	36
#define SAVED_BELOW_FP	0
#endif

/* Leaves in ip the address of the slots. The caller fills in the low words of those two. */
	.macro	push_stock_frame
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
	mov	r4, #0
	str	r4, [ip, #FP_SLOT + 4]
	str	r4, [ip, #COUNT_SLOT + 4]
	.endm

/* The JIT's epilogue, but with the return address left in lr. */
	.macro	pop_stock_frame
	sub	sp, fp, #SAVED_BELOW_FP
#ifdef CONFIG_FRAME_POINTER
	pop	{r4 - r9, fp, ip, lr}
	mov	sp, ip
#else
	pop	{r4 - r9, fp, lr}
#endif
	.endm

#endif /* REJIT_ARM_FRAME_H */
