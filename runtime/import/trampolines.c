// SPDX-License-Identifier: GPL-2.0
/*
 * fentry, fexit and freplace patch the stock image, and nothing announces it.
 *
 * The main function's patch site comes before the detour, so a trampoline there runs as it
 * always does. A subprogram's is never reached from our code, which therefore checks
 * each such site on entry, and yields to the stock image if one has changed.
 *
 * The only trampoline that may be there already is an extension that is accelerated itself.
 * It is joined to the program; see join.c.
 */

#include "runtime/import/importer.h"

/* Each subprogram, an extension's too, has one entry check, or else is replaced. */
#define MAX_SITES	(REJIT_MAX_SUBPROGS + REJIT_MAX_MEMBERS * REJIT_EXTENSION_CHECKS)

const struct rejit_deps *rejit_deps_of(const struct rejit_source *source)
{
	return &container_of(source, struct rejit_importer, source)->deps;
}

static int add_extension(struct rejit_importer *im, u32 index, const void *image)
{
	struct rejit_deps *deps = &im->deps;
	struct bpf_prog *extension = NULL;

	if (deps->nr_extensions == REJIT_MAX_MEMBERS)
		return rejit_fail(im->error, -E2BIG, "more than %u of its functions are replaced",
				  REJIT_MAX_MEMBERS);
	if (im->prog->type != BPF_PROG_TYPE_EXT)
		extension = rejit_get_replacement(image, im->sites, &deps->nr_sites);
	if (!extension)
		return rejit_fail_at(im->error, -EBUSY, im->subprogs[index].start,
				     "an fentry, an fexit or an unaccelerated freplace program is attached to it");
	im->extensions[deps->nr_extensions].replaces = index;
	deps->extensions[deps->nr_extensions++] = extension;
	/* What replaces the main function runs by its own detour, and needs no checks. */
	if (!index)
		deps->nr_sites = 1;
	return 0;
}

/*
 * A trampoline names its target by BTF. Which subprograms it can take is not to be told from
 * func_info_aux, which some kernels leave with the numbers from before dead code went.
 */
int rejit_import_trampolines(struct rejit_importer *im)
{
	const struct bpf_prog_aux *aux = im->prog->aux;
	struct rejit_deps *deps = &im->deps;
	u32 index;
	int err;

	if (!rejit_is_detoured(im->prog) || !rejit_arch_has_patch_sites() || !aux->func_info_cnt)
		return 0;
	im->sites = rejit_zalloc(MAX_SITES * sizeof(*im->sites));
	if (!im->sites)
		return rejit_no_memory(im->error);
	deps->sites = im->sites;

	for_each_set_bit(index, im->reached, im->source.nr_subprogs) {
		const void *image = index ? aux->func[index]->bpf_func : im->prog->bpf_func;

		if (rejit_arch_check_site(image, &im->sites[deps->nr_sites])) {
			deps->nr_sites++;
			continue;
		}
		err = add_extension(im, index, image);
		if (err)
			return err;
	}
	im->source.checks = im->sites + 1;
	im->source.nr_checks = deps->nr_sites - 1;
	return 0;
}
