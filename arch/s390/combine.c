// SPDX-License-Identifier: GPL-2.0
/*
 * Fold a load into the one instruction that uses it. Selection cannot, since it
 * does not know whether the load is wanted elsewhere. Memory is still read once,
 * and in the same order as far as another CPU can tell.
 */
#include "arch/s390/backend.h"

/* A load is looked for this far back, which keeps the pass linear. */
#define MAX_DISTANCE	12

/* @user, with an operand that @load gives, can be @folded. */
struct fold {
	u8 user;
	u8 load;
	u8 folded;
};

static const struct fold conversions[] = {
	{ LRVR, LLGF, LRV }, { LRVGR, LG, LRVG }, { LGFR, LLGF, LGF },
	{ LGBR, LLGC, LGB }, { LGHR, LLGH, LGH },
};

#define EITHER(distinct, tied, load, folded)	{ distinct, load, folded }, { tied, load, folded }

static const struct fold operations[] = {
	EITHER(ARK, AR, LLGF, AY),	EITHER(AGRK, AGR, LG, AG),
	EITHER(AGRK, AGR, LLGF, ALGF),	EITHER(SRK, SR, LLGF, SY),
	EITHER(SGRK, SGR, LG, SG),	EITHER(SGRK, SGR, LLGF, SLGF),
	EITHER(MSRKC, MSR, LLGF, MSY),	EITHER(MSGRKC, MSGR, LG, MSG),
	EITHER(NGRK, NGR, LLGF, NY),	EITHER(NGRK, NGR, LG, NG),
	EITHER(OGRK, OGR, LLGF, OY),	EITHER(OGRK, OGR, LG, OG),
	EITHER(XGRK, XGR, LLGF, XY),	EITHER(XGRK, XGR, LG, XG),
};

/* Where both sides are positive, a signed comparison and a logical one agree. */
#define ANY_COMPARISON(load, folded) \
	EITHER(CHI, CFI, load, folded), EITHER(CGHI, CGFI, load, folded), \
	EITHER(CLFI, CLGFI, load, folded)

static const struct fold comparisons[] = {
	ANY_COMPARISON(LLGC, CLI),	ANY_COMPARISON(LLGH, CLHHSI),
	{ CHI, LLGF, CHSI },		EITHER(CLFI, CLGFI, LLGF, CLFHSI),
	{ CGHI, LG, CGHSI },		{ CLGFI, LG, CLGHSI },
	{ CGHI, LLGF, CLFHSI },
};

static bool is_row(struct rejit_emitter *e, const struct rejit_insn *insn, enum s390_form row)
{
	return insn && insn->form == rejit_row(e, row);
}

/* The instruction that defines operand @index of @user, if nothing else uses its result. */
static struct rejit_insn *feeder(struct rejit_emitter *e, const struct rejit_insn *user,
				 unsigned int index)
{
	u32 number = user->op[index].value;
	const struct rejit_value *value = &e->f->values[number];

	if (!rejit_is_virtual(number) || value->kind != REJIT_COMPUTED || value->uses != 1)
		return NULL;
	return value->def;
}

/* The address in a load or a store of the RXY format. */
static struct s390_address address_of(const struct rejit_insn *access)
{
	return (struct s390_address){ access->op[1].value, access->op[2].imm, access->op[3].value };
}

static bool reads_stack(const struct rejit_insn *insn)
{
	int offset = rejit_find_role(insn->form, REJIT_IMM);

	return insn->op[offset - 1].value == SP;
}

/* Whether @load may wait until @user. No other CPU sees the stack, so those loads may pass. */
static bool can_wait(const struct rejit_insn *load, const struct rejit_insn *user)
{
	const struct rejit_insn *insn = user->prev;
	unsigned int distance;

	for (distance = 0; insn != load; insn = insn->prev, distance++) {
		if (distance == MAX_DISTANCE || insn->form->traits & REJIT_EFFECT)
			return false;
		if (insn->form->traits & REJIT_LOADS && !reads_stack(insn) && !reads_stack(load))
			return false;
	}
	return true;
}

static const struct fold *find_fold(struct rejit_emitter *e, const struct fold *folds,
				    unsigned int count, const struct rejit_insn *user,
				    const struct rejit_insn *load)
{
	for (; count; count--, folds++) {
		if (is_row(e, user, folds->user) && is_row(e, load, folds->load))
			return folds;
	}
	return NULL;
}

#define find_in(folds, e, user, load)	find_fold(e, folds, ARRAY_SIZE(folds), user, load)

static void drop(struct rejit_emitter *e, struct rejit_insn *insn)
{
	e->f->values[insn->op[0].value].uses = 0;
	rejit_remove(insn);
}

/* The conversion moves up to the load, so nothing between them matters. */
static bool fold_conversion(struct rejit_emitter *e, struct rejit_insn *user,
			    struct rejit_insn *load)
{
	const struct fold *fold = find_in(conversions, e, user, load);
	struct s390_address at;

	if (!fold)
		return false;
	at = address_of(load);
	rejit_seek(e, load);
	rejit_emit(e, fold->folded, user->op[0].value, at.base, at.offset, at.index);
	return true;
}

static bool fold_operation(struct rejit_emitter *e, struct rejit_insn *user,
			   struct rejit_insn *load, u32 other)
{
	const struct fold *fold = find_in(operations, e, user, load);
	bool clean = rejit_zero_extended(e, user->op[0].value);
	struct s390_address at;

	if (!fold || !can_wait(load, user))
		return false;
	/* NY leaves the upper half, which the load's zeros would have cleared. */
	if (fold->folded == NY && !rejit_zero_extended(e, other))
		return false;
	at = address_of(load);
	rejit_emit(e, fold->folded, user->op[0].value, other, at.base, at.offset, at.index);
	s390_clean_if(e, user->op[0].value, clean);
	return true;
}

static bool emit_test(struct rejit_emitter *e, enum s390_form row, struct s390_address at, s64 imm)
{
	if (at.index != NONE || !rejit_fits(e, row, at.offset) ||
	    !rejit_immediate_fits(rejit_row(e, row)->operands[2].kind, imm))
		return false;
	rejit_emit(e, row, at.base, at.offset, imm)->feeds_flags = true;
	return true;
}

static bool fold_comparison(struct rejit_emitter *e, struct rejit_insn *user,
			    struct rejit_insn *load)
{
	const struct fold *fold = find_in(comparisons, e, user, load);

	return fold && can_wait(load, user) &&
	       emit_test(e, fold->folded, address_of(load), user->op[1].imm);
}

static bool fold_bound(struct rejit_emitter *e, struct rejit_insn *user, struct rejit_insn *load)
{
	struct s390_address at;

	if (!is_row(e, load, LLGF) || !can_wait(load, user))
		return false;
	at = address_of(load);
	rejit_emit(e, CLY, user->op[0].value, at.base, at.offset, at.index)->feeds_flags = true;
	return true;
}

/* A test of bits that are all in one byte reads just that byte. */
static bool fold_test(struct rejit_emitter *e, struct rejit_insn *user, struct rejit_insn *load)
{
	unsigned long half = rejit_row_id(e, user) - TMLL, kind = rejit_row_id(e, load) - LLGC;
	struct s390_address at;
	unsigned int byte;
	u64 mask;

	if (half > TMHH - TMLL || kind > LG - LLGC || !can_wait(load, user))
		return false;
	mask = (u64)user->op[1].imm << 16 * half;
	byte = __ffs64(mask) / 8;
	at = address_of(load);
	at.offset += (s64)BIT(kind) - 1 - byte;
	return byte < BIT(kind) && emit_test(e, TM, at, mask >> 8 * byte);
}

static bool same_address(struct s390_address a, struct s390_address b)
{
	return a.base == b.base && a.offset == b.offset && a.index == b.index;
}

/* A store of what was loaded from the same place, plus a small constant. */
static bool fold_increment(struct rejit_emitter *e, struct rejit_insn *store)
{
	struct rejit_insn *add = feeder(e, store, 0), *load;
	struct s390_address at = address_of(store);
	bool wide = is_row(e, store, STG);

	if (!is_row(e, add, AGFI) && !(is_row(e, add, AFI) && !wide) &&
	    !(is_row(e, add, LAY) && add->op[3].value == NONE))
		return false;
	load = feeder(e, add, 1);
	if (!is_row(e, load, wide ? LG : LLGF) || !same_address(address_of(load), at) ||
	    at.index != NONE || !rejit_immediate_fits(KIND(s8), add->op[2].imm) ||
	    !can_wait(load, store))
		return false;
	rejit_emit(e, wide ? AGSI : ASI, at.base, at.offset, add->op[2].imm);
	if (rejit_is_virtual(at.base))
		e->f->values[at.base].uses--;
	drop(e, add);
	drop(e, load);
	return true;
}

static bool fold_operand(struct rejit_emitter *e, struct rejit_insn *user, unsigned int index)
{
	const struct rejit_form *form = user->form;
	struct rejit_insn *load;
	bool folded;

	if (form->operands[index].role != REJIT_IN)
		return false;
	load = feeder(e, user, index);
	if (!load || !(load->form->traits & REJIT_LOADS))
		return false;

	if (index == 0)
		folded = fold_comparison(e, user, load) || fold_test(e, user, load);
	else if (is_row(e, user, CLR))
		folded = fold_bound(e, user, load);
	else if (index == 2 || form->traits & REJIT_COMMUTES)
		folded = fold_operation(e, user, load, user->op[3 - index].value);
	else
		folded = fold_conversion(e, user, load);
	if (folded)
		drop(e, load);
	return folded;
}

static bool fold(struct rejit_emitter *e, struct rejit_insn *insn)
{
	unsigned int index = min_t(unsigned int, insn->form->nr_operands, 3);

	if (is_row(e, insn, STG) || is_row(e, insn, STY))
		return !rejit_flags_live_after(insn) && fold_increment(e, insn);
	while (index--) {
		if (fold_operand(e, insn, index))
			return true;
	}
	return false;
}

void rejit_s390_combine(struct rejit_emitter *e, struct rejit_insn *head)
{
	struct rejit_insn *insn;

	rejit_for_each_insn(insn, head) {
		rejit_seek(e, insn);
		if (fold(e, insn))
			rejit_remove(insn);
	}
}
