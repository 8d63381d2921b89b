// SPDX-License-Identifier: GPL-2.0
/*
 * The scheduler's checker. It runs a region on names, in the old order and in the new, and
 * knows nothing of the scheduler's dependences. Each instruction must read the same results
 * both times, and the same must be left in the registers and the flags.
 */
#include "translate/check/check.h"

/* A result is named by its instruction's offset, which counts from 1; 0 is what was there. */
#define NAME_BITS	7

static u64 names_in(const u8 *writers, u64 resources)
{
	u64 names = 0;

	for (; resources; resources &= resources - 1)
		names = names << NAME_BITS | writers[__ffs64(resources)];
	return names;
}

static void name_results(u8 *writers, const struct rejit_insn *insn)
{
	u64 rest;

	for (rest = rejit_resources(insn, true); rest; rest &= rest - 1)
		writers[__ffs64(rest)] = insn->offset;
}

/* Whether access @index has passed none that may touch its bytes, and if it stores, no store. */
static bool passes_safely(const struct rejit_order_check *k, unsigned int index, u64 passed)
{
	const struct rejit_insn *access = k->insns[index];
	struct rejit_bytes a = rejit_bytes_of(access), b;

	for (; passed; passed &= passed - 1) {
		const struct rejit_insn *other = k->insns[__ffs64(passed)];

		b = rejit_bytes_of(other);
		if (!((access->form->traits | other->form->traits) & REJIT_LOADS) ||
		    !a.size || !b.size || a.base != b.base ||
		    k->bases[index] != k->bases[__ffs64(passed)] ||
		    max(a.offset, b.offset) < min(a.offset + a.size, b.offset + b.size))
			return false;
	}
	return true;
}

/* @k->insns has the @count instructions that now precede @end, in their old order. */
void rejit_check_order(struct rejit_compiler *c, struct rejit_order_check *k, unsigned int count,
		       const struct rejit_insn *end)
{
	u8 old[REJIT_NO_REG + 1] = {}, new[REJIT_NO_REG + 1] = {};
	const struct rejit_insn *insn = end;
	u64 accesses = 0;
	unsigned int i;

	for (i = 0; i < count; i++, insn = insn->prev) {
		k->insns[i]->offset = i + 1;
		k->inputs[i] = names_in(old, rejit_resources(k->insns[i], false));
		k->bases[i] = old[rejit_bytes_of(k->insns[i]).base];
		accesses |= (u64)rejit_is_access(k->insns[i]) << i;
		name_results(old, k->insns[i]);
	}
	for (; insn != end; insn = insn->next) {
		i = (insn->offset - 1) % REJIT_MAX_REGION;
		if (insn != k->insns[i] ||
		    k->inputs[i] != names_in(new, rejit_resources(insn, false)) ||
		    (rejit_is_access(insn) && !passes_safely(k, i, accesses & (BIT_ULL(i) - 1))))
			break;
		accesses &= ~BIT_ULL(i);
		name_results(new, insn);
	}
	if (insn != end || memcmp(old, new, sizeof(old)))
		rejit_bug(c, insn->origin, "checker: out of order at %s", insn->form->name);
}
