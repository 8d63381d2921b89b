// SPDX-License-Identifier: GPL-2.0
/* The functions that test modules may call; see export.h. */

#include "runtime/testing/export.h"
#include "runtime/runtime.h"

bool rejit_prog_is_accelerated(const struct bpf_prog *prog)
{
	return rejit_is_permanent(prog);
}
EXPORT_SYMBOL_REJIT(rejit_prog_is_accelerated);

int rejit_prog_accelerate(struct bpf_prog *prog, const struct rejit_tuning *tuning,
			  struct rejit_error *error)
{
	return rejit_accelerate(&(struct rejit_ref) { .prog = prog }, tuning, error);
}
EXPORT_SYMBOL_REJIT(rejit_prog_accelerate);

void rejit_prog_revert(struct bpf_prog *prog)
{
	rejit_revert(prog);
}
EXPORT_SYMBOL_REJIT(rejit_prog_revert);

struct rejit_code *rejit_code_create(const struct rejit_source *source,
				     const struct rejit_tuning *tuning, struct rejit_error *error)
{
	struct rejit_choice choice;
	struct rejit_code *code;
	int err = rejit_choose_target(tuning, &choice, error);

	if (err)
		return ERR_PTR(err);
	mutex_lock(&rejit_translate_lock);
	code = rejit_code_build(source, &choice, error);
	mutex_unlock(&rejit_translate_lock);
	return code;
}
EXPORT_SYMBOL_REJIT(rejit_code_create);

void *rejit_code_entry(const struct rejit_code *code)
{
	return code->entry;
}
EXPORT_SYMBOL_REJIT(rejit_code_entry);

void rejit_code_destroy(struct rejit_code *code)
{
	rejit_code_free(code);
}
EXPORT_SYMBOL_REJIT(rejit_code_destroy);

void rejit_describe_kernel(struct rejit_layout *layout)
{
	rejit_import_layout(layout);
}
EXPORT_SYMBOL_REJIT(rejit_describe_kernel);
