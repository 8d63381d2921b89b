/* SPDX-License-Identifier: GPL-2.0 */
#include "compiler/call.inc"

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
