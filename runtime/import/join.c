// SPDX-License-Identifier: GPL-2.0
/*
 * Joins a program and the extensions that have replaced its subprograms, such as libxdp's
 * dispatcher and its programs, into one source. Each extension's subprograms go after the
 * program's own, and its main function is called in place of the one that it replaces.
 */

#include "runtime/import/importer.h"

/* Returns a longer copy of @array, and frees that; or returns NULL, and keeps it. */
static void *joined(void *array, u32 count, const void *more, u32 nr_more, size_t size)
{
	void *copy = rejit_zalloc((count + nr_more + 1) * size);

	if (!copy)
		return NULL;
	memcpy(copy, array, count * size);
	memcpy(copy + count * size, more, nr_more * size);
	rejit_free(array);
	return copy;
}

#define APPEND(im, added, array) ({							\
	void *copy = joined((im)->array, (im)->source.nr_##array, (added)->array,	\
			    (added)->nr_##array, sizeof(*(im)->array));		\
											\
	if (copy) {									\
		(im)->array = copy;							\
		(im)->source.array = copy;						\
		(im)->source.nr_##array += (added)->nr_##array;			\
	}										\
	copy;										\
})

static void renumber_helper(struct bpf_insn *insn, u32 first_helper)
{
	if ((insn->code == (BPF_JMP | BPF_CALL) && !insn->src_reg) || rejit_may_fault(insn))
		insn->imm += first_helper;
	else if (insn->code && BPF_CLASS(insn->code) == BPF_LD && BPF_MODE(insn->code) != BPF_IMM)
		insn->off += first_helper;
}

static void redirect_call(struct bpf_insn *insn, u32 at, u32 from, u32 to)
{
	if (insn->code == (BPF_JMP | BPF_CALL) && insn->src_reg == BPF_PSEUDO_CALL &&
	    at + 1 + insn->imm == from)
		insn->imm = to - at - 1;
}

int rejit_join_extension(struct rejit_importer *im, const struct rejit_source *added,
			 u32 replaced)
{
	struct rejit_source *source = &im->source;
	u32 start = source->nr_insns, first_helper = source->nr_helpers, i;

	if (source->nr_subprogs + added->nr_subprogs > REJIT_MAX_SUBPROGS ||
	    source->nr_insns + added->nr_insns > REJIT_MAX_INSNS)
		return rejit_fail(im->error, -E2BIG,
				  "with its extensions, it has over %u instructions or %u subprograms",
				  REJIT_MAX_INSNS, REJIT_MAX_SUBPROGS);
	if (!APPEND(im, added, insns) || !APPEND(im, added, helpers) || !APPEND(im, added, maps))
		return rejit_no_memory(im->error);

	for (i = 0; i < start; i++)
		redirect_call(&im->insns[i], i, im->subprogs[replaced].start, start);
	for (; i < source->nr_insns; i++)
		renumber_helper(&im->insns[i], first_helper);
	for (i = 0; i < added->nr_subprogs; i++) {
		im->subprogs[source->nr_subprogs] = added->subprogs[i];
		im->subprogs[source->nr_subprogs++].start += start;
	}
	/* These come last: until its other checks have held, an extension's image may be gone. */
	for (i = 0; i < added->nr_checks; i++)
		im->sites[im->deps.nr_sites++] = added->checks[i];
	source->nr_checks += added->nr_checks;
	im->calls_kfuncs |= rejit_calls_kfuncs(added);
	return 0;
}

const struct bpf_insn *rejit_kernel_insn(const struct rejit_source *source, u32 at)
{
	const struct rejit_importer *im = container_of(source, struct rejit_importer, source);
	const struct bpf_prog *prog = im->prog;
	u32 i;

	for (i = 0; at >= prog->len; i++) {
		if (!im->extensions[i].source)
			continue;
		at -= prog->len;
		prog = im->deps.extensions[i];
	}
	return &prog->insnsi[at];
}
