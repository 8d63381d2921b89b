// SPDX-License-Identifier: GPL-2.0
/* Which registers an instruction may be given. */
#include "translate/machine/machine.h"

/* The registers that may be given to values. */
u32 rejit_allocatable(const struct rejit_compiler *c)
{
	const struct rejit_abi *abi = &c->target->abi;
	u32 set = 0, i;

	for (i = 0; i < abi->nr_registers; i++)
		set |= BIT(abi->order[i]);
	return rejit_has(c, abi->reserved_by) ? set & ~abi->reserved : set;
}

/* Outputs differ from each other, and an early one from every input as well. */
static bool overlaps(const struct rejit_form *form, const union rejit_operand *op,
		     unsigned int index)
{
	const struct rejit_operand_type *type = &form->operands[index];
	unsigned int i;

	for (i = 0; i < index && rejit_is_output(&form->operands[i]); i++) {
		if (op[i].reg != op[index].reg || (type->tie == REJIT_SAME && type->other == i))
			continue;
		if (rejit_is_output(type) || form->operands[i].role == REJIT_EARLY)
			return true;
	}
	return false;
}

static bool register_fits(const struct rejit_form *form, const union rejit_operand *op,
			  unsigned int index)
{
	const struct rejit_operand_type *type = &form->operands[index];
	unsigned int reg = op[index].reg;

	if (reg >= REJIT_NO_REG)
		return !form->format && op[index].value == REJIT_NO_REG;
	if (type->class->bank != REJIT_BANK_GENERAL || !(type->class->mask & BIT_ULL(reg)))
		return false;
	if ((type->tie == REJIT_SAME && reg != op[type->other].reg) ||
	    (type->tie == REJIT_NEXT && reg != op[type->other].reg + 1U))
		return false;
	return !overlaps(form, op, index);
}

/* Whether allocated operands are legal in @form. Displacements are the encoder's to check. */
bool rejit_operands_fit(const struct rejit_form *form, const union rejit_operand *op)
{
	unsigned int i;

	for (i = 0; i < form->nr_operands; i++) {
		const struct rejit_operand_type *type = &form->operands[i];

		if (rejit_is_register(type) && !register_fits(form, op, i))
			return false;
		if ((type->role == REJIT_IMM || type->role == REJIT_COND) &&
		    !rejit_immediate_fits(type->kind, op[i].imm))
			return false;
	}
	return true;
}
