/* SPDX-License-Identifier: GPL-2.0 */
#include "compiler/call.inc"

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
