// SPDX-License-Identifier: GPL-2.0
/*
 * An extension, which freplace puts in the place of another program's function, gets a
 * detour like any JITed program. It differs in its result, which has 64 bits.
 *
 * On s390x it also resets its caller's count of tail calls, and there it is refused.
 */

#include "runtime/import/importer.h"

/* btf_type_by_id() is exported wherever arm64 has extensions, but is older than that. */
static bool takes_one_argument(const struct bpf_prog_aux *aux)
{
	const struct btf_type *(*type_of)(const struct btf *btf, u32 id);
	const struct btf_type *function, *prototype;

	type_of = symbol_get(btf_type_by_id);
	if (!type_of)
		return false;
	function = type_of(aux->btf, aux->func_info[0].type_id);
	prototype = type_of(aux->btf, function->type);
	symbol_put(btf_type_by_id);
	return btf_type_vlen(prototype) <= 1;
}

int rejit_import_extension(struct rejit_importer *im)
{
	const struct bpf_prog *prog = im->prog;

	if (prog->type != BPF_PROG_TYPE_EXT)
		return 0;
	if (!rejit_arch.replacement || !rejit_arch_has_patch_sites() || !prog->jited)
		return rejit_fail(im->error, -EOPNOTSUPP,
				  "its type is ext (freplace), which is translated only from arm64's JIT");
	if (!prog->aux->func_info_cnt || !takes_one_argument(prog->aux))
		return rejit_fail(im->error, -EOPNOTSUPP,
				  "it replaces a function that has more than one argument");
	im->subprogs[0].is_extension = true;
	return 0;
}
