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

/* Whether @a is independent of all that it has passed, which lie between it and @last. */
static bool has_moved_safely(const struct rejit_insn *a, const struct rejit_insn *last)
{
	u64 reads = rejit_registers(a, false), writes = rejit_registers(a, true);
	const struct rejit_insn *b;

	for (b = a->next; b != last; b = b->next) {
		if (b->offset <= a->offset &&
		    (!a->form->timing || !b->form->timing || rejit_memory_orders(a, b) ||
		     (reads | writes) & rejit_registers(b, true) ||
		     writes & rejit_registers(b, false)))
			return false;
	}
	return true;
}

/* The offsets of @last and of the instructions before it are their old positions, from 0. */
void rejit_check_order(struct rejit_compiler *c, const struct rejit_insn *last)
{
	const struct rejit_insn *insn = last->prev;
	u32 count;

	for (count = last->offset; count; count--, insn = insn->prev) {
		if (!has_moved_safely(insn, last))
			rejit_bug(c, insn->origin, "checker: %s is out of order", insn->form->name);
	}
}
