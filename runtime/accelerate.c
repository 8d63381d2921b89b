// SPDX-License-Identifier: GPL-2.0
/* The steps from a running program to its translation running in its place. */

#include "runtime/runtime.h"

static struct rejit_code *build(const struct rejit_source *source,
				const struct rejit_choice *choice, struct rejit_error *error)
{
	struct rejit_code *code;

	code = rejit_code_build(source, choice, false, error);
	if (PTR_ERR(code) != -ENOSPC)
		return code;
	rejit_release_orphans();
	return rejit_code_build(source, choice, false, error);
}

/* An earlier translation stays until the new one is ready. */
static int translate_and_swap(const struct rejit_hold *hold, const struct rejit_choice *choice,
			      bool again, struct rejit_error *error)
{
	struct rejit_source *source;
	struct rejit_code *code;
	int err;

	err = rejit_check_policy(hold, choice->flags, error);
	if (err)
		return err;
	source = rejit_import(hold->prog, hold->prog->bpf_func, choice->flags, error);
	if (IS_ERR(source))
		return PTR_ERR(source);

	code = build(source, choice, error);
	if (again && !IS_ERR(code))
		rejit_revert(hold->prog);
	err = IS_ERR(code) ? PTR_ERR(code) : rejit_swap(hold, rejit_ties_of(source), code, error);
	if (err && !IS_ERR(code))
		rejit_code_free(code);
	rejit_import_free(source);
	return err;
}

int rejit_accelerate(const struct rejit_hold *hold, const struct rejit_tuning *tuning,
		     struct rejit_error *error)
{
	struct rejit_choice choice;
	bool again;
	int err;

	err = rejit_choose_target(tuning, &choice, error);
	if (err)
		return err;
	if (mutex_lock_killable(&rejit_translate_lock))
		return rejit_fail(error, -EINTR, "killed");

	again = rejit_is_swapped(hold->prog);
	err = -EALREADY;
	if (!again || rejit_is_hooked(hold->prog))
		err = translate_and_swap(hold, &choice, again, error);
	if (err && again && rejit_is_swapped(hold->prog)) {
		err = rejit_fail(error, -EALREADY, "it is already accelerated");
	} else {
		if (!err)
			*error = (struct rejit_error) { .insn = REJIT_INSN_NONE };
		if (hold->kind != REJIT_HOLD_CALLER)
			rejit_remember(hold, error);
	}
	mutex_unlock(&rejit_translate_lock);
	return err;
}
