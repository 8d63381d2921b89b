/* SPDX-License-Identifier: GPL-2.0 */
#include "compiler/call.inc"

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
