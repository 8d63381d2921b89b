// SPDX-License-Identifier: GPL-2.0
/*
 * How a run of a program gets to its translation.
 *
 * For a JITed eBPF program, the kernel takes bpf_func for the identity of the image:
 * it attaches trampolines there, dumps from there, and frees what it finds there. So that
 * pointer stays as it is, and the image gets a detour: a branch to the translation, just
 * past the site that trampolines patch and before the place where tail calls enter.
 *
 * Nothing looks at the pointer of an interpreted program or of a classic filter but to
 * call it, or to free the filter. There the pointer itself is replaced.
 */

#include "runtime/install/install.h"

/* Fills in the zeroed @patch that would make @prog run @entry. */
int rejit_plan_entry(const struct bpf_prog *prog, const void *entry, struct rejit_patch *patch,
		     struct rejit_error *error)
{
	const char *refusal;

	patch->is_text = rejit_is_detoured(prog);
	if (!patch->is_text) {
		rejit_patch_add(patch, &prog->bpf_func, (unsigned long)entry);
		return 0;
	}
	refusal = rejit_arch_plan_detour(prog, (unsigned long)entry, patch);
	if (refusal)
		return rejit_fail(error, -EPROTO, "this kernel is not as expected: %s", refusal);
	return 0;
}

/*
 * The target of @image's detour, or 0 if it has none. Translated code takes the same hops. A
 * detour is made with all CPUs stopped, so each load sees all of a change or none of it, and
 * the words after the first stay when the detour goes.
 */
unsigned long rejit_follow_detour(const void *image)
{
	unsigned long at = (unsigned long)image;
	const struct rejit_hop *hop;
	u32 count = rejit_arch_hops(&hop);
	u64 word;

	preempt_disable();
	for (; count && at; count--, hop++) {
		at += hop->offset;
		word = hop->size == 4 ? *(const u32 *)at : *(const u64 *)at;
		if ((word & hop->mask) != hop->value)
			at = 0;
		else if (hop->is_pointer)
			at = word;
		else if (hop->nr_bits)
			at += sign_extend64(word >> hop->first_bit, hop->nr_bits - 1) << hop->shift;
	}
	preempt_enable();
	return at;
}

/* The code that a run of @prog goes to just now, trampolines apart. */
const void *rejit_destination(const struct bpf_prog *prog)
{
	unsigned long target = rejit_is_detoured(prog) ? rejit_follow_detour(prog->bpf_func) : 0;

	return target ? (const void *)target : READ_ONCE(prog->bpf_func);
}
