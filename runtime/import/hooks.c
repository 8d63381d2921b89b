// SPDX-License-Identifier: GPL-2.0
/*
 * fentry, fexit and freplace patch the stock image, and nothing announces it.
 *
 * The main function's patch site comes before the detour, so a hook there runs as it
 * always does. A subprogram's is never reached from our code, which therefore checks
 * each such site on entry, and yields to the stock image while one is in use.
 */

#include "runtime/import/importer.h"

/* The guards of an imported program, after one for its main function if that can be hooked. */
const struct rejit_guard *rejit_hook_sites(const struct rejit_source *source, u32 *count)
{
	const struct rejit_importer *im = container_of(source, struct rejit_importer, source);

	*count = im->sites ? source->nr_guards + 1 : 0;
	return im->sites;
}

/*
 * A hook names its target by BTF. Which subprograms it can take is not to be told from
 * func_info_aux, which some kernels leave with the numbers from before dead code went.
 */
int rejit_import_hooks(struct rejit_importer *im)
{
	const struct bpf_prog_aux *aux = im->prog->aux;
	u32 index, count = 0;

	if (!rejit_is_detoured(im->prog) || !rejit_arch_has_hooks() || !aux->func_info_cnt)
		return 0;
	im->sites = rejit_zalloc(im->source.nr_subprogs * sizeof(*im->sites));
	if (!im->sites)
		return rejit_no_memory(im->error);

	for_each_set_bit(index, im->reached, im->source.nr_subprogs) {
		const struct bpf_prog *function = index ? aux->func[index] : im->prog;

		if (!rejit_arch_guard(function->bpf_func, &im->sites[count++]))
			return rejit_reject(im->error, -EBUSY, im->subprogs[index].start,
					    "an fentry, fexit or freplace program is attached to it");
	}
	im->source.guards = im->sites + 1;
	im->source.nr_guards = count - 1;
	return 0;
}
