/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a translation needs from the module, as position-independent A32 code that is copied
 * into each image. It never runs here. An image starts as a stock one with a detour does, so
 * accelerated programs tail-call it as they do each other.
 *
 * A tail call in a subprogram comes back, so the programs of a chain can nest. They share one
 * count, as in the kernel's JITs: a nested program has a *link*, the address of its caller's
 * count, and keeps that up to date. A program that is not nested has 0 for a link. Only this
 * code passes links on, so a nested program enters all others as the stock JIT would.
 */
#include <asm/thread_info.h>

#include "runtime/arch/arm/frame.h"
#include "runtime/fallback/glue.h"

#define MAX_TAIL_CALLS	33
/*
 * With less free stack than this, a nested program is the last of its chain. That leaves room
 * for the frame of one that was just let through, for the largest program, and for its helpers.
 */
#define STACK_RESERVE	4096

	.macro	label, name
	.globl	rejit_\name
rejit_\name:
	.endm

	.section .rodata
	.arm
	.balign	4

/* image.c fills this in. */
label	glue
	.space	PROLOGUE_SIZE

/* The stock JIT's tail calls enter here, with its frame in place and the context in r2. */
	mov	r0, r2
	sub	r3, fp, #SAVED_BELOW_FP + SLOTS
	ldr	r1, [r3, #COUNT_SLOT]
	/* A frame that has a link keeps it just above the BPF stack, which it has lowered. */
	ldr	ip, [r3, #FP_SLOT]
	subs	r2, r3, ip
	ldrne	r2, [ip]
	cmp	r2, #0
	strne	r1, [r2]
	pop_stock_frame
	ldr	pc, chained

/* The detour of a program that makes tail calls leads here. Other translations enter next. */
label	glue_root
	mov	r1, #0
	mov	r2, #0
/* r0 is the context, r1 the count and r2 the link. The translation returns its count in r1. */
label	glue_linked
	push	{r2, lr}
	ldr	ip, code
	blx	ip
	pop	{r2, lr}
	cmp	r2, #0
	strne	r1, [r2]
	bx	lr

/* No tail call can go straight to its target, since the two words above are on the stack. */
label	glue_find_entry
	mov	r0, #0
	bx	lr

/* The translation has left its frame. r1 is the count, added to the target's insnsi. */
label	glue_tail_call
	pop	{r2, lr}
	ldr	ip, insns_offset
	sub	r3, r1, ip
	and	r1, r3, #0xff
	bic	r3, r3, #0xff
	b	enter

/* u64 (void *context, struct bpf_prog *target, u32 *count) */
label	glue_call_program
	mov	r3, r1
	ldr	r1, [r2]
	mov	ip, sp, lsl #32 - PAGE_SHIFT - THREAD_SIZE_ORDER
	cmp	ip, #STACK_RESERVE << (32 - PAGE_SHIFT - THREAD_SIZE_ORDER)
	movlo	r1, #MAX_TAIL_CALLS

/* Go to the program in r3. The rest is as for glue_linked. */
enter:
	ldr	ip, func_offset
	ldr	r3, [r3, ip]
	cmp	r2, #0
	strne	r1, [r2]
	bne	1f
	/* RCU keeps a detour's target, and the word that leads there stays when a detour goes. */
	ldr	ip, [r3]
	ldr	r2, detour
	subs	r2, r2, ip
	ldreq	ip, [r3, #-4]
	addeq	ip, ip, #4
	bxeq	ip
	mov	r2, #0
1:	push_stock_frame
	str	r1, [ip, #COUNT_SLOT]
	sub	r1, ip, #8
	str	r1, [ip, #FP_SLOT]
	str	r2, [r1]
	add	ip, r3, #PROLOGUE_SIZE
	mov	r2, r0
	mov	r3, #0
	bx	ip

/* The kernel's own complain of a divisor of 0, for which BPF gives 0. */
label	glue_divide_u32
	cmp	r1, #0
	ldrne	pc, divide_u32
	mov	r0, #0
	bx	lr

label	glue_divide_u64
	orrs	ip, r2, r3
	ldrne	pc, divide_u64
	mov	r0, #0
	mov	r1, #0
	bx	lr

detour:		.long	GLUE_DETOUR
divide_u32:	.long	__aeabi_uidiv
divide_u64:	.long	div64_u64
label	glue_literals
chained:	.long	0
code:		.long	0
func_offset:	.long	0
insns_offset:	.long	0
label	glue_end

/*
 * This goes into a callback's stub, with the address of its code for the last word. A helper
 * passes five u64, two in registers and the rest on the stack. The code takes them as an array.
 */
label	glue_callback
	push	{r0 - r3}
	mov	r0, sp
	push	{r4, lr}
	ldr	ip, 1f
	blx	ip
	pop	{r4, lr}
	add	sp, sp, #16
	bx	lr
1:	.long	0
	.if	. - rejit_glue_callback != GLUE_CALLBACK_SIZE
	.error	"GLUE_CALLBACK_SIZE is wrong"
	.endif
