// SPDX-License-Identifier: GPL-2.0
/* The steps from a running program to its translation running in its place. */

#include "runtime/runtime.h"

static struct rejit_code *build(const struct rejit_source *source,
				const struct rejit_choice *choice, struct rejit_error *error)
{
	struct rejit_code *code;

	code = rejit_code_build(source, choice, error);
	if (PTR_ERR(code) != -ENOSPC)
		return code;
	rejit_release_orphans();
	return rejit_code_build(source, choice, error);
}

/* An earlier translation stays until the new one is ready. */
static int translate_and_install(const struct rejit_ref *ref, const struct rejit_choice *choice,
				 bool again, bool temporary, struct rejit_error *error)
{
	struct rejit_source *source;
	struct rejit_code *code;
	int err;

	source = rejit_import(ref->prog, ref->prog->bpf_func, choice->flags, error);
	if (IS_ERR(source))
		return PTR_ERR(source);

	code = build(source, choice, error);
	err = PTR_ERR_OR_ZERO(code);
	if (!err) {
		if (again)
			rejit_revert(ref->prog);
		err = rejit_install(ref, rejit_deps_of(source), code, temporary, error);
		if (err)
			rejit_code_free(code);
	}
	rejit_import_free(source);
	return err;
}

static bool has_same_code(const struct rejit_info *info, const struct rejit_choice *choice)
{
	return info->isa == choice->isa && info->features == choice->features &&
	       !((info->tuning_flags ^ choice->flags) & ~REJIT_F_AUTOMATIC);
}

/*
 * A measurement may have suspended the program, or have accelerated it for the time being.
 * Neither may make this request fail, or be undone by that measurement's end.
 */
static int accelerate(const struct rejit_ref *ref, const struct rejit_choice *choice,
		      bool temporary, struct rejit_error *error)
{
	struct rejit_info info;
	bool was_temporary;
	int err;

	rejit_query(ref, &info);
	was_temporary = info.flags & REJIT_INFO_TEMPORARY;
	if (rejit_is_fallback(ref->prog) ||
	    (info.state == REJIT_STATE_ACCELERATED && !was_temporary))
		return -EALREADY;
	err = rejit_check_policy(ref, choice->flags, error);
	if (err)
		return err;

	if (was_temporary && !has_same_code(&info, choice))
		rejit_revert(ref->prog);
	err = rejit_resume(ref->prog, !temporary, error);
	if (err == -ENOENT)
		return translate_and_install(ref, choice, false, temporary, error);
	if (err)
		return err;

	rejit_query(ref, &info);
	if (info.state == REJIT_STATE_HOOKED)
		return translate_and_install(ref, choice, true, temporary && was_temporary, error);
	return was_temporary ? 0 : -EALREADY;
}

int rejit_accelerate(const struct rejit_ref *ref, const struct rejit_tuning *tuning,
		     struct rejit_error *error)
{
	struct rejit_tuning for_compiler = *tuning;
	struct rejit_choice choice;
	int err;

	for_compiler.flags &= ~REJIT_F_TEMPORARY;
	err = rejit_choose_target(&for_compiler, &choice, error);
	if (err)
		return err;
	if (mutex_lock_killable(&rejit_translate_lock))
		return rejit_fail(error, -EINTR, "killed");

	err = accelerate(ref, &choice, tuning->flags & REJIT_F_TEMPORARY, error);
	if (err == -EALREADY || (err && rejit_is_permanent(ref->prog))) {
		err = rejit_fail(error, -EALREADY, "it is already accelerated");
	} else {
		if (!err)
			*error = (struct rejit_error) { .insn = REJIT_INSN_NONE };
		rejit_remember(ref, error);
	}
	mutex_unlock(&rejit_translate_lock);
	return err;
}
