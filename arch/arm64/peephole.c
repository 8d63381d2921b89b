// SPDX-License-Identifier: GPL-2.0
/* Two instructions made one: pairs of loads and stores, and chains of comparisons. */
#include "arch/arm64/backend.h"

/* How many instructions may lie between the halves of a pair. */
#define PAIR_WINDOW	8

/* A load or store of one register at an offset, and the row that does two such. */
struct access {
	struct rejit_insn *insn;
	enum a64_form pair;
	unsigned int size;
	s64 offset;
};

static bool match_access(struct rejit_emitter *e, struct rejit_insn *insn, struct access *access)
{
	static const struct {
		enum a64_form single;
		enum a64_form pair;
		u8 size;
	} rows[] = {
		{ LDRW_I, LDP_W, 4 }, { LDRX_I, LDP_X, 8 },
		{ STRW_I, STP_W, 4 }, { STRX_I, STP_X, 8 },
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(rows); i++) {
		if (rejit_row_id(e, insn) - rows[i].single > A64_UNSCALED)
			continue;
		*access = (struct access){ insn, rows[i].pair, rows[i].size, insn->op[2].imm };
		return true;
	}
	return false;
}

/* Whether the two are alike, and are different elements of one array. */
static bool are_siblings(const struct access *a, const struct access *b)
{
	return a->pair == b->pair && a->insn->op[1].value == b->insn->op[1].value &&
	       a->offset != b->offset && !((a->offset - b->offset) & (a->size - 1));
}

/* Look ahead for the other half of a pair, past no access that could alias either. */
static bool find_partner(struct rejit_emitter *e, const struct access *first, struct access *second)
{
	struct rejit_insn *insn = first->insn->next;
	unsigned int distance;
	s64 low;

	for (distance = 0; distance <= PAIR_WINDOW; distance++, insn = insn->next) {
		if (!(insn->form->traits & (REJIT_LOADS | REJIT_EFFECT)))
			continue;
		if (!match_access(e, insn, second) || !are_siblings(first, second))
			return false;
		low = min(first->offset, second->offset);
		if (max(first->offset, second->offset) == low + first->size &&
		    rejit_fits(e, first->pair, low))
			return true;
	}
	return false;
}

/* Before allocation no register is in the way: loads meet at the first, stores at the second. */
void rejit_arm64_combine(struct rejit_emitter *e, struct rejit_insn *head)
{
	struct access first, second, *low, *high;
	struct rejit_insn *insn;
	u32 base;

	rejit_for_each_insn(insn, head) {
		if (!match_access(e, insn, &first) || !find_partner(e, &first, &second))
			continue;
		low = first.offset < second.offset ? &first : &second;
		high = low == &first ? &second : &first;
		base = insn->op[1].value;

		rejit_seek(e, insn->form->traits & REJIT_LOADS ? insn : second.insn);
		rejit_emit(e, low->pair, low->insn->op[0].value, high->insn->op[0].value, base,
			   low->offset);
		rejit_remove(second.insn);
		rejit_remove(insn);
		if (rejit_is_virtual(base))
			e->f->values[base].uses--;
	}
}

/* What is left to pair after allocation is spills and reloads. */
static bool pair_slots(struct rejit_emitter *e, struct rejit_insn *insn)
{
	struct rejit_insn *low = insn, *high = insn->next;
	struct access access;

	if (!match_access(e, insn, &access) || !rejit_match_pair(&low, &high, access.size) ||
	    !rejit_try_emit(e, access.pair, low->op[0].reg, high->op[0].reg, low->op[1].reg,
			    low->op[2].imm))
		return false;
	rejit_remove(insn->next);
	rejit_remove(insn);
	return true;
}

/* Flags, as NZCV, under which @cond holds. */
static u32 flags_for(enum rejit_cond cond)
{
	switch (cond) {
	case REJIT_LT:
		return BIT(3);
	case REJIT_EQ:
	case REJIT_LE:
		return BIT(2);
	case REJIT_GEU:
	case REJIT_GTU:
		return BIT(1);
	default:
		return 0;
	}
}

/* Emit @cmp as an instruction that compares if @when holds, and otherwise makes @forced hold. */
static bool compare_if(struct rejit_emitter *e, const struct rejit_insn *cmp, enum rejit_cond when,
		       enum rejit_cond forced)
{
	unsigned long row = rejit_row_id(e, cmp);

	switch (row) {
	case CMP_I_W ... CMN_I_X:
		return rejit_try_emit(e, CCMP_I_W + row - CMP_I_W, cmp->op[0].reg, cmp->op[1].imm,
				      flags_for(forced), when);
	case CMP_R_W ... CMP_R_X:
		return !cmp->op[2].imm &&
		       rejit_try_emit(e, CCMP_R_W + row - CMP_R_W, cmp->op[0].reg, cmp->op[1].reg,
				      flags_for(forced), when);
	default:
		return false;
	}
}

/*
 * A branch, a comparison and another branch need no first branch if it goes
 * where the second does, whether that is taken or not.
 */
static void chain_branches(struct rejit_emitter *e, struct rejit_insn *first)
{
	struct rejit_insn *cmp = first->next, *second = cmp->next;
	enum rejit_cond forced;

	if (first->form != rejit_row(e, BCC) || second->form != first->form)
		return;
	if (rejit_label_of(first) == rejit_label_of(second))
		forced = second->op[0].imm;
	else if (rejit_label_of(first) == second->next)
		forced = rejit_invert(second->op[0].imm);
	else
		return;

	e->origin = cmp->origin;
	if (compare_if(e, cmp, rejit_invert(first->op[0].imm), forced)) {
		first->prev->feeds_flags = true;
		rejit_remove(cmp);
		rejit_remove(first);
	}
}

void rejit_arm64_peephole(struct rejit_emitter *e, struct rejit_insn *head)
{
	struct rejit_insn *insn;

	rejit_for_each_insn(insn, head) {
		rejit_seek(e, insn);
		if (!pair_slots(e, insn))
			chain_branches(e, insn);
	}
}
