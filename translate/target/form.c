// SPDX-License-Identifier: GPL-2.0
/* What the tables allow. */
#include "translate/target/target.h"

#define CONDITION(name, orders, is_signed, inverse, mirror, other_sign, other_bound)		\
	[REJIT_##name] = { orders, is_signed, REJIT_##inverse, REJIT_##mirror,			\
			   REJIT_##other_sign, REJIT_##other_bound }

const struct rejit_condition rejit_conditions[REJIT_NR_CONDS] = {
	CONDITION(EQ,  REJIT_EQUAL,			false, NE,  EQ,  EQ,  EQ),
	CONDITION(NE,  REJIT_LESS | REJIT_GREATER,	false, EQ,  NE,  NE,  NE),
	CONDITION(LTU, REJIT_LESS,			false, GEU, GTU, LT,  LEU),
	CONDITION(GEU, REJIT_GREATER | REJIT_EQUAL,	false, LTU, LEU, GE,  GTU),
	CONDITION(LEU, REJIT_LESS | REJIT_EQUAL,	false, GTU, GEU, LE,  LTU),
	CONDITION(GTU, REJIT_GREATER,			false, LEU, LTU, GT,  GEU),
	CONDITION(LT,  REJIT_LESS,			true,  GE,  GT,  LTU, LE),
	CONDITION(GE,  REJIT_GREATER | REJIT_EQUAL,	true,  LT,  LE,  GEU, GT),
	CONDITION(LE,  REJIT_LESS | REJIT_EQUAL,	true,  GT,  GE,  LEU, LT),
	CONDITION(GT,  REJIT_GREATER,			true,  LE,  LT,  GTU, GE),
};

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
