// SPDX-License-Identifier: GPL-2.0
/* The steps from a running program to its translation running in its place. */

#include "runtime/runtime.h"

static struct rejit_code *build(const struct rejit_source *source,
				const struct rejit_choice *choice, struct rejit_error *error)
{
	u32 used = rejit_arena_used();
	struct rejit_code *code;

	code = rejit_code_build(source, choice, false, error);
	if (PTR_ERR(code) != -ENOSPC)
		return code;
	rejit_release_orphans();
	if (rejit_arena_used() == used)
		return code;
	return rejit_code_build(source, choice, false, error);
}

static int translate_and_swap(const struct rejit_hold *hold, const struct rejit_choice *choice,
			      struct rejit_error *error)
{
	const struct rejit_guard *sites;
	struct rejit_source *source;
	struct rejit_code *code;
	u32 nr_sites;
	int err;

	err = rejit_check_policy(hold, choice->flags, error);
	if (err)
		return err;
	source = rejit_import(hold->prog, hold->prog->bpf_func, choice->flags, error);
	if (IS_ERR(source))
		return PTR_ERR(source);

	code = build(source, choice, error);
	sites = rejit_hook_sites(source, &nr_sites);
	err = IS_ERR(code) ? PTR_ERR(code) : rejit_swap(hold, sites, nr_sites, code, error);
	if (err && !IS_ERR(code))
		rejit_code_free(code);
	rejit_import_free(source);
	return err;
}

int rejit_accelerate(const struct rejit_hold *hold, const struct rejit_tuning *tuning,
		     struct rejit_error *error)
{
	struct rejit_choice choice;
	int err;

	err = rejit_choose_target(tuning, &choice, error);
	if (err)
		return err;
	if (mutex_lock_killable(&rejit_translate_lock))
		return rejit_fail(error, -EINTR, "killed");

	if (rejit_is_swapped(hold->prog)) {
		err = rejit_fail(error, -EALREADY, "it is already accelerated");
	} else {
		err = translate_and_swap(hold, &choice, error);
		if (!err)
			*error = (struct rejit_error) { .insn = REJIT_INSN_NONE };
		if (hold->kind != REJIT_HOLD_CALLER)
			rejit_remember(hold, error);
	}
	mutex_unlock(&rejit_translate_lock);
	return err;
}
