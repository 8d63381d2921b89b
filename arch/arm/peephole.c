// SPDX-License-Identifier: GPL-2.0
/* Instructions that can be chosen only once registers are known: LDRD, STRD and CBZ. */
#include "arch/arm/backend.h"

static bool is_row(struct rejit_emitter *e, const struct rejit_insn *insn, enum arm_form row)
{
	return insn->form == rejit_row(e, row);
}

/* A dual access traps unless its address is a multiple of four. */
static bool pair_words(struct rejit_emitter *e, struct rejit_insn *insn, enum arm_form single,
		       enum arm_form dual)
{
	struct rejit_insn *low = insn, *high = insn->next;

	if (!is_row(e, insn, single) || !insn->aligned || !rejit_match_pair(&low, &high, 4))
		return false;
	return rejit_try_emit(e, dual, low->op[0].reg, high->op[0].reg, low->op[1].reg,
			      low->op[2].imm);
}

static bool branch_on_zero(struct rejit_emitter *e, struct rejit_insn *insn)
{
	struct rejit_insn *branch = insn->next;

	return is_row(e, insn, CMP_I) && !insn->op[1].imm && is_row(e, branch, BCC) &&
	       !rejit_flags_live_after(branch) &&
	       rejit_try_emit(e, CBZ, branch->op[0].imm, insn->op[0].reg,
			      rejit_label_arg(branch->op[1].label));
}

void rejit_arm_peephole(struct rejit_emitter *e, struct rejit_insn *head)
{
	struct rejit_insn *insn;

	rejit_for_each_insn(insn, head) {
		rejit_seek(e, insn);
		if (pair_words(e, insn, LDR_I, LDRD) || pair_words(e, insn, STR_I, STRD) ||
		    branch_on_zero(e, insn)) {
			rejit_remove(insn->next);
			rejit_remove(insn);
		}
	}
}

/* CBZ goes only a little way, and only forwards. */
bool rejit_arm_widen(struct rejit_emitter *e, const struct rejit_insn *insn)
{
	if (!is_row(e, insn, CBZ))
		return false;
	rejit_emit(e, N_CMP_I, insn->op[1].reg, 0);
	rejit_emit(e, BCC, insn->op[0].imm, rejit_label_arg(insn->op[2].label));
	return true;
}
