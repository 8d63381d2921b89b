// SPDX-License-Identifier: GPL-2.0
/*
 * The final instructions exist on this CPU, and each that reads the flags finds
 * them as they were meant for it. The encoder checks their operands once more.
 */
#include "translate/check/check.h"

void rejit_check_image(struct rejit_compiler *c)
{
	const struct rejit_insn *insn;
	bool flags_valid = false;

	rejit_for_each_insn(insn, c->code) {
		const struct rejit_form *form = insn->form;

		if (!rejit_has(c, form->needs))
			rejit_bug(c, insn->origin, "checker: this CPU lacks %s", form->name);
		if (form->traits & REJIT_READS_FLAGS && !flags_valid)
			rejit_bug(c, insn->origin, "checker: %s reads stale flags", form->name);
		if (form->traits & REJIT_WRITES_FLAGS || rejit_is_label(insn))
			flags_valid = insn->feeds_flags;
	}
}
