// SPDX-License-Identifier: GPL-2.0
/*
 * Tail calls out of translated code.
 *
 * A chain runs translated from its root up to the first member that is not. There it
 * resumes in the kernel's engine, as if that had made all the calls so far: with the
 * same count, and past any hook. The kernel's own tail calls never lead back, since the
 * interpreter ignores bpf_func and a JIT enters an image behind its detour.
 */

#include "runtime/import/importer.h"

#define TAIL_CALL	BPF_RAW_INSN(BPF_JMP | BPF_TAIL_CALL, 0, 0, 0, 0)

/* The argument of the program below. Its array has that program's loop, then the target. */
struct handover {
	const void *ctx;
	u32 count;
	struct bpf_array array;
};

#define WORD_SIZE	(BITS_PER_LONG == 64 ? BPF_DW : BPF_W)
#define LOOP_START	4

/* Nothing can set the interpreter's count, so it is made to tail-call that often. */
static const struct bpf_insn count_off[] = {
	BPF_MOV64_REG(BPF_REG_2, BPF_REG_1),
	BPF_ALU64_IMM(BPF_ADD, BPF_REG_2, offsetof(struct handover, array)),
	BPF_LDX_MEM(BPF_W, BPF_REG_4, BPF_REG_1, offsetof(struct handover, count)),
	BPF_LDX_MEM(WORD_SIZE, BPF_REG_1, BPF_REG_1, offsetof(struct handover, ctx)),
	[LOOP_START] = BPF_MOV64_IMM(BPF_REG_3, 0),
	BPF_ALU64_IMM(BPF_SUB, BPF_REG_4, 1),
	BPF_JMP_IMM(BPF_JSGT, BPF_REG_4, 0, 1),
	BPF_MOV64_IMM(BPF_REG_3, 1),
	TAIL_CALL,
	BPF_MOV64_IMM(BPF_REG_0, 0),
	BPF_EXIT_INSN(),
};

static noinline u32 resume_interpreter(const void *ctx, u32 count, const struct bpf_prog *prog)
{
	struct {
		struct handover handover;
		const void *room_for_programs[2];
	} frame;
	struct bpf_array *array = &frame.handover.array;
	const void *loop = &count_off[LOOP_START];

	frame.handover.ctx = ctx;
	frame.handover.count = count;
	array->map.max_entries = ARRAY_SIZE(frame.room_for_programs);
	OPTIMIZER_HIDE_VAR(array);
	OPTIMIZER_HIDE_VAR(loop);
	/* The interpreter reads nothing of a program but its instructions. */
	array->ptrs[0] = (void *)loop - offsetof(struct bpf_prog, insnsi);
	array->ptrs[1] = (void *)prog;
	return rejit_kernel.interpreter(&frame.handover, count_off);
}

/* A program starts a page, so the count can be told from the address that it is added to. */
static u32 resume(const void *ctx, unsigned long insns_and_count)
{
	unsigned long sum = insns_and_count - offsetof(struct bpf_prog, insnsi);
	const struct bpf_prog *prog = (const struct bpf_prog *)(sum & PAGE_MASK);

	if (prog->jited)
		return rejit_arch_resume(ctx, offset_in_page(sum), prog->bpf_func);
	return resume_interpreter(ctx, offset_in_page(sum), prog);
}

static const void *find_entry(const struct bpf_prog *prog)
{
	const void *entry = rejit_destination(prog);

	if ((unsigned long)entry - (unsigned long)rejit_arena >= REJIT_ARENA_SIZE)
		return NULL;
	return rejit_is_detoured(prog) ? entry + REJIT_CHAIN_OFFSET : entry;
}

int rejit_import_chain(struct rejit_importer *im)
{
	struct rejit_source *source = &im->source;

	im->find_entry = (struct rejit_helper) {
		.name = "find_entry", .address = (unsigned long)find_entry, .native = true,
		.nr_args = 1, .args = { { REJIT_POINTER, REJIT_ACCESS_NONE } },
		.result = REJIT_POINTER,
	};
	source->find_entry = &im->find_entry;
	source->original = (unsigned long)resume;
	source->original_insns = (unsigned long)im->prog->insnsi;
	source->detoured = rejit_is_detoured(im->prog);
	/* An array holds programs of one engine only. */
	source->counts_empty_slots = rejit_kernel.counting[im->prog->jited] == REJIT_COUNTS_TRIES;
	return 0;
}
