// SPDX-License-Identifier: GPL-2.0
/* The steps from a running program to its translation running in its place. */

#include "runtime/runtime.h"

/*
 * One translation at a time: that bounds the module's memory, and only the holder
 * swaps a program. Reverting does not wait for this lock.
 */
DEFINE_MUTEX(rejit_translate_lock);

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
	err = IS_ERR(code) ? PTR_ERR(code) : rejit_swap(hold, source, code, error);
	if (err && !IS_ERR(code))
		rejit_code_destroy(code);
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
		return rejit_reject(error, -EINTR, REJIT_INSN_NONE, "killed");

	if (rejit_prog_is_accelerated(hold->prog)) {
		err = rejit_reject(error, -EALREADY, REJIT_INSN_NONE, "it is already accelerated");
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

int rejit_prog_accelerate(struct bpf_prog *prog, const struct rejit_tuning *tuning,
			  struct rejit_error *error)
{
	struct rejit_hold hold = { .kind = REJIT_HOLD_CALLER, .prog = prog };

	return rejit_accelerate(&hold, tuning, error);
}
EXPORT_SYMBOL_REJIT(rejit_prog_accelerate);

void rejit_prog_revert(struct bpf_prog *prog)
{
	rejit_revert(prog);
}
EXPORT_SYMBOL_REJIT(rejit_prog_revert);
