/* SPDX-License-Identifier: GPL-2.0 */
/*
 * u64 call_on_stack(struct call *call): see native.c.
 *
 * u64 host_return(u64 value): traps unless the stack is aligned, and spoils every
 * register that a callee may.
 */
#define WORD		__SIZEOF_LONG__
#define ENTRY		(4 * WORD)
#define STACK		(5 * WORD)
#define PRESERVED	(6 * WORD)

#define FUNCTION(name)	.globl name; .type name, %function; .balign 8; name:

	.text

#if defined(__arm__)
	.arm

FUNCTION(call_on_stack)
	push	{r4-r12, lr}
	mov	r1, sp
	ldr	sp, [r0, #STACK]
	push	{r0, r1}
	add	r1, r0, #PRESERVED
	ldm	r1, {r4-r11}
	ldr	r12, [r0, #ENTRY]
	ldm	r0, {r0-r3}
	blx	r12
	pop	{r2, r3}
	add	r2, r2, #PRESERVED
	stm	r2, {r4-r11}
	mov	sp, r3
	pop	{r4-r12, pc}

FUNCTION(host_return)
	tst	sp, #7
	bne	1f
	.irp	n, 2, 3, 12
	mvn	r\n, #0x5a00 + (\n << 8)
	.endr
	bx	lr
1:	udf	#0

#elif defined(__aarch64__)

	/* x18 counts as preserved: it is the kernel's shadow stack pointer. */
	.macro	preserved op, base, offset
	\op	x18, x19, [\base, #\offset]
	\op	x20, x21, [\base, #\offset + 16]
	\op	x22, x23, [\base, #\offset + 32]
	\op	x24, x25, [\base, #\offset + 48]
	\op	x26, x27, [\base, #\offset + 64]
	\op	x28, x29, [\base, #\offset + 80]
	.endm

FUNCTION(call_on_stack)
	str	x30, [sp, #-112]!
	preserved stp, sp, 16
	mov	x1, sp
	ldp	x16, x2, [x0, #ENTRY]
	mov	sp, x2
	stp	x0, x1, [sp, #-16]!
	preserved ldp, x0, PRESERVED
	ldp	x2, x3, [x0, #16]
	ldp	x0, x1, [x0]
	blr	x16
	ldp	x2, x3, [sp]
	preserved stp, x2, PRESERVED
	mov	sp, x3
	preserved ldp, sp, 16
	ldr	x30, [sp], #112
	ret

FUNCTION(host_return)
	mov	x1, sp
	tst	x1, #15
	b.ne	1f
	.irp	n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17
	movn	x\n, #0x5a00 + \n, lsl #32
	.endr
	ret
1:	udf	#0

#elif defined(__s390x__)

FUNCTION(call_on_stack)
	stmg	%r6, %r15, 48(%r15)
	lg	%r1, STACK(%r2)
	stg	%r2, -16(%r1)
	stg	%r15, -8(%r1)
	lay	%r15, -176(%r1)
	lmg	%r6, %r13, PRESERVED(%r2)
	lg	%r1, ENTRY(%r2)
	lmg	%r2, %r5, 0(%r2)
	basr	%r14, %r1
	lg	%r1, 160(%r15)
	stmg	%r6, %r13, PRESERVED(%r1)
	lg	%r15, 168(%r15)
	lmg	%r6, %r15, 48(%r15)
	br	%r14

FUNCTION(host_return)
	tmll	%r15, 7
	jne	1f
	.irp	n, 0, 1, 3, 4, 5
	llihf	%r\n, 0x5a5a5a00 + \n
	.endr
	br	%r14
1:	.short	0

#endif

	.section .note.GNU-stack, "", %progbits
