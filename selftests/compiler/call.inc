/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For arch/NAME/selftests/call.S, which defines two functions.
 *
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

	.section .note.GNU-stack, "", %progbits
	.text
