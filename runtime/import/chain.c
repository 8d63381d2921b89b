// SPDX-License-Identifier: GPL-2.0
/*
 * Tail calls out of translated code.
 *
 * A chain runs translated from its root up to the first target that is not. There it
 * resumes in the kernel's engine, as if that had made all the calls so far: with the
 * same count, and past any trampoline. The kernel's own tail calls never lead back, since the
 * interpreter ignores bpf_func and a JIT enters an image behind its detour.
 *
 * A tail call that has to come back always goes to the kernel's engine. So however long
 * the chain, it has one of our frames, and the rest are those that the verifier has bounded.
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
		const void *programs[2];
	} frame;
	struct bpf_array *array = &frame.handover.array;
	const void *loop = &count_off[LOOP_START];

	frame.handover.ctx = ctx;
	frame.handover.count = count;
	array->map.max_entries = ARRAY_SIZE(frame.programs);
	OPTIMIZER_HIDE_VAR(array);
	OPTIMIZER_HIDE_VAR(loop);
	/* The interpreter reads nothing of a program but its instructions. */
	array->ptrs[0] = (void *)loop - offsetof(struct bpf_prog, insnsi);
	array->ptrs[1] = (void *)prog;
	return rejit_kernel.interpreter(&frame.handover, count_off);
}

/* A program starts a page, so the count can be told from the address that it is added to. */
static u64 resume(const void *ctx, unsigned long insns_and_count)
{
	unsigned long sum = insns_and_count - offsetof(struct bpf_prog, insnsi);
	const struct bpf_prog *prog = (const struct bpf_prog *)(sum & PAGE_MASK);
	unsigned long count = offset_in_page(sum);

	if (prog->jited)
		return rejit_arch_resume(ctx, &count, prog->bpf_func);
	return resume_interpreter(ctx, count, prog);
}

static u64 call_program(const void *ctx, const struct bpf_prog *prog, unsigned long *count)
{
	return rejit_arch_resume(ctx, count, prog->bpf_func);
}

static unsigned long find_function(const struct bpf_prog *prog)
{
	unsigned long entry = (unsigned long)READ_ONCE(prog->bpf_func);

	return rejit_arena_has(entry) ? entry : 0;
}

void rejit_import_link(struct rejit_source *source, u64 find_entry, u64 call_program)
{
	struct rejit_importer *im = container_of(source, struct rejit_importer, source);

	source->nr_hops = 0;
	source->find_entry = &im->find_entry;
	im->find_entry.address = find_entry;
	im->call_program.address = call_program;
}

static bool makes_tail_calls(const struct rejit_source *source)
{
	u32 i;

	for (i = 0; i < source->nr_insns; i++)
		if (source->insns[i].code == REJIT_TAIL_CALL)
			return true;
	return false;
}

/* An array holds programs of one engine only. */
int rejit_import_chain(struct rejit_importer *im)
{
	const struct rejit_arg opaque = { REJIT_POINTER, REJIT_ACCESS_NONE };
	struct rejit_source *source = &im->source;
	const struct bpf_prog *prog = im->prog;

	im->find_entry = (struct rejit_helper) {
		.name = "find_entry", .native = true, .address = (unsigned long)find_function,
		.nr_args = 1, .args = { opaque }, .result = REJIT_POINTER,
	};
	im->call_program = (struct rejit_helper) {
		.name = "call_program", .native = true, .address = (unsigned long)call_program,
		.nr_args = 3, .args = { opaque, opaque, { REJIT_POINTER, REJIT_ACCESS_ANY } },
	};
	if (prog->jited)
		source->nr_hops = rejit_arch_hops(&source->hops);
	else
		source->find_entry = &im->find_entry;
	source->chain_offset = REJIT_CHAIN_OFFSET;
	source->original = (unsigned long)resume;
	source->original_insns = (unsigned long)prog->insnsi;
	source->detoured = rejit_is_detoured(prog);
	source->call_program = source->detoured ? &im->call_program : NULL;
	source->count_in_result = im->standalone && makes_tail_calls(source);
	source->wide_result = source->count_in_result;
	source->count_returns = im->standalone ||
				(source->detoured && rejit_arch_count_returns(prog));
	source->counts_empty_slots = rejit_kernel.counting[prog->jited] == REJIT_COUNTS_TRIES;
	return 0;
}
