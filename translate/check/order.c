// SPDX-License-Identifier: GPL-2.0
/* Which instructions may change places, and the check that the scheduler has moved no others. */
#include "translate/check/check.h"

/*
 * Two accesses may if one is a load, and they are to different bytes from one base register.
 * Whatever writes that register between them keeps them in order by its own dependences.
 */
bool rejit_memory_orders(const struct rejit_insn *a, const struct rejit_insn *b)
{
	const union rejit_operand *x = a->op + a->form->nr_operands;
	const union rejit_operand *y = b->op + b->form->nr_operands;
	const u16 accesses = REJIT_LOADS | REJIT_EFFECT;

	if (!(a->form->traits & accesses) || !(b->form->traits & accesses))
		return false;
	return a->form->traits & b->form->traits & REJIT_EFFECT ||
	       !a->form->access_size || !b->form->access_size || x[-2].reg != y[-2].reg ||
	       (x[-1].imm < y[-1].imm + b->form->access_size &&
		y[-1].imm < x[-1].imm + a->form->access_size);
}

static bool are_independent(const struct rejit_insn *a, const struct rejit_insn *b)
{
	return a->form->timing && b->form->timing && !rejit_memory_orders(a, b) &&
	       !(rejit_registers(a, true) & rejit_registers(b, true)) &&
	       !(rejit_registers(a, true) & rejit_registers(b, false)) &&
	       !(rejit_registers(a, false) & rejit_registers(b, true));
}

/* The offsets of @last and of the instructions before it are their old positions, from 0. */
void rejit_check_order(struct rejit_compiler *c, const struct rejit_insn *last)
{
	const struct rejit_insn *a = last, *b;
	u32 count;

	for (count = last->offset; count; count--) {
		a = a->prev;
		for (b = a->next; b != last; b = b->next) {
			if (a->offset >= b->offset && !are_independent(a, b))
				rejit_bug(c, a->origin, "checker: %s is out of order",
					  a->form->name);
		}
	}
}
