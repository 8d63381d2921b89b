// SPDX-License-Identifier: GPL-2.0
/* What the tables allow. */
#include "translate/target/target.h"

bool rejit_immediate_fits(const struct rejit_immediate *kind, s64 value)
{
	u32 bits;

	if (value < kind->min || value > kind->max || value & (BIT(kind->scale) - 1))
		return false;
	return !kind->encode || kind->encode(value, &bits);
}

/* The index of the first operand with that role, or -1. */
int rejit_find_role(const struct rejit_form *form, enum rejit_role role)
{
	int i;

	for (i = 0; i < form->nr_operands; i++) {
		if (form->operands[i].role == role)
			return i;
	}
	return -1;
}
