// SPDX-License-Identifier: GPL-2.0
/*
 * The two ways in which the kernel reaches into a JITed program's image.
 *
 * A stock tail call jumps a fixed distance past bpf_func, and any program can join
 * a program array at any time. So our code has a stub there that leads back.
 *
 * fentry, fexit and freplace patch the stock image, and nothing announces it. So our
 * code checks each patch site on entry, and yields to the stock image while one is
 * in use.
 */

#include <linux/btf.h>

#include "runtime/arch.h"
#include "runtime/import.h"

bool rejit_guards_hold(const struct rejit_guard *guards, u32 nr_guards)
{
	u32 i;

	for (i = 0; i < nr_guards; i++)
		if (READ_ONCE(*(const u32 *)(unsigned long)guards[i].address) != guards[i].value)
			return false;
	return true;
}

/*
 * A hook names its target by BTF, and only fentry and fexit can take a static
 * function. The main function counts too: a hook that is loaded before the swap
 * has noted the stock image's address, and may be attached after it.
 */
static bool can_be_hooked(const struct bpf_prog_aux *aux, u32 index)
{
	if (!rejit_arch.patchable || index >= aux->func_info_cnt)
		return false;
	return IS_ENABLED(CONFIG_BPF_EVENTS) ||
	       aux->func_info_aux[index].linkage == BTF_FUNC_GLOBAL || !index;
}

static int import_guards(struct rejit_importer *im, const void *original)
{
	const struct bpf_prog_aux *aux = im->prog->aux;
	u32 index;

	im->guards = rejit_zalloc(im->source.nr_subprogs * sizeof(*im->guards));
	if (!im->guards)
		return rejit_no_memory(im->error);
	im->source.guards = im->guards;

	for_each_set_bit(index, im->reached, im->source.nr_subprogs) {
		const void *image = index ? aux->func[index]->bpf_func : original;

		if (can_be_hooked(aux, index) &&
		    !rejit_arch_guard(image, &im->guards[im->source.nr_guards++]))
			return rejit_reject(im->error, -EBUSY, im->subprogs[index].start,
					    "an fentry, fexit or freplace program is attached to it");
	}
	return 0;
}

int rejit_import_hooks(struct rejit_importer *im)
{
	const void *original = (const void *)(unsigned long)im->source.original;

	if (!im->prog->jited || im->source.classic)
		return 0;
	im->source.stock_entry = rejit_arch_tail_entry(original);
	/* A program without a type is made by a test, and cannot join a real array. */
	if (!im->source.stock_entry && !bpf_prog_was_classic(im->prog))
		return rejit_unexpected(im, REJIT_INSN_NONE, "its JIT emits another prologue");
	return import_guards(im, original);
}
