// SPDX-License-Identifier: GPL-2.0
/*
 * Describes a verified program in the terms of translate/source.h, which are the
 * same on every kernel. The compiler checks each encoding; the refusals here are
 * for those that have a better explanation, or would be mistaken for another.
 */

#include <net/xdp.h>

#include "runtime/import/importer.h"

/* A jump to the address in a register. */
#define INDIRECT_JUMP	(BPF_JMP | BPF_JA | BPF_X)

/* On 32-bit ARM, the last megabyte of the address space is kept for the vectors. */
#define HIGHEST_PACKET	(U32_MAX - SZ_1M + 1)

void rejit_import_layout(struct rejit_layout *layout)
{
	*layout = (struct rejit_layout) {
		.array_max_entries = offsetof(struct bpf_array, map.max_entries),
		.array_programs = offsetof(struct bpf_array, ptrs),
		.prog_func = offsetof(struct bpf_prog, bpf_func),
		.prog_insns = offsetof(struct bpf_prog, insnsi),
		.skb_data = offsetof(struct sk_buff, data),
		.skb_len = offsetof(struct sk_buff, len),
		.skb_data_len = offsetof(struct sk_buff, data_len),
		.xdp_data = offsetof(struct xdp_buff, data),
		.xdp_data_end = offsetof(struct xdp_buff, data_end),
		.task_cpu = REJIT_TASK_CPU,
		.percpu_offset_at = rejit_arch.percpu_offset_at ? rejit_arch.percpu_offset_at() : 0,
		.current_task_at = rejit_arch.current_task_at ? rejit_arch.current_task_at() : 0,
	};
}

static int copy_insns(struct rejit_importer *im)
{
	size_t limit = rejit_memory_limit();
	u32 count = im->prog->len;

	if (count > REJIT_MAX_INSNS)
		return rejit_fail(im->error, -E2BIG, "it has %u instructions, and the limit is %u",
				  count, REJIT_MAX_INSNS);
	if (count * sizeof(*im->insns) > limit)
		return rejit_scarce_memory(im->error, limit);
	im->insns = rejit_zalloc(count * sizeof(*im->insns));
	if (!im->insns)
		return rejit_no_memory(im->error);
	memcpy(im->insns, im->prog->insnsi, count * sizeof(*im->insns));
	im->source.insns = im->insns;
	im->source.nr_insns = count;
	return 0;
}

/* Any register between the frame pointer and AX addresses arguments on the stack. */
static bool is_parameter_base(u8 reg)
{
	return reg > BPF_REG_FP && reg != BPF_REG_AX;
}

static const char *untranslatable(const struct rejit_importer *im, const struct bpf_insn *insn)
{
	u8 class = BPF_CLASS(insn->code), mode = BPF_MODE(insn->code);

	if (is_parameter_base(insn->dst_reg) || is_parameter_base(insn->src_reg))
		return "it passes more than five arguments to a function";
	if (class == BPF_LD && mode != BPF_IMM)
		return "it has a packet load that the verifier has not expanded";
	if (insn->code == REJIT_THROW)
		return "it has an instruction that this module does not know";
	if (insn->code == REJIT_TAIL_CALL && !rejit_kernel.counting[im->prog->jited])
		return "it makes a tail call, and how this kernel counts those is not known";
	if (insn->code == INDIRECT_JUMP)
		return "it jumps through a table of addresses in the stock JIT's code";
	return NULL;
}

/* A converted filter keeps both X and k in an operation, whichever of them it reads. */
static void drop_idle_operand(struct bpf_insn *insn)
{
	u8 class = BPF_CLASS(insn->code), op = BPF_OP(insn->code);

	if (class != BPF_ALU && (class != BPF_JMP || op == BPF_CALL))
		return;
	if (class == BPF_ALU && op == BPF_END)
		return;
	if (BPF_SRC(insn->code) == BPF_K)
		insn->src_reg = 0;
	if (BPF_SRC(insn->code) == BPF_X || insn->code == (BPF_ALU | BPF_NEG))
		insn->imm = 0;
}

static int normalise_insns(struct rejit_importer *im)
{
	u32 i;

	for (i = 0; i < im->source.nr_insns; i++) {
		struct bpf_insn *insn = &im->insns[i];
		const char *reason;

		/* The second half of a wide constant has no opcode. */
		if (!insn->code)
			continue;
		reason = untranslatable(im, insn);
		if (reason)
			return rejit_fail_at(im->error, -EOPNOTSUPP, i, "%s", reason);

		if (insn->dst_reg == BPF_REG_AX)
			insn->dst_reg = REJIT_REG_AX;
		if (insn->src_reg == BPF_REG_AX)
			insn->src_reg = REJIT_REG_AX;
		/* These two carry notes for the stock JITs. */
		if (insn_is_zext(insn) || insn->code == REJIT_TAIL_CALL)
			insn->imm = 0;
		if (bpf_prog_was_classic(im->prog))
			drop_idle_operand(insn);
	}
	return 0;
}

#define SKB_CB(member)	(offsetof(struct sk_buff, cb) + offsetof(struct bpf_skb_data_end, member))
#define FIELDS(...)	((struct rejit_packet_fields) {				\
	{ __VA_ARGS__ }, sizeof((u32[]) { __VA_ARGS__ }) / sizeof(u32), HIGHEST_PACKET })

/* Only 32-bit targets have a use for these. */
static struct rejit_packet_fields packet_fields(enum bpf_prog_type type)
{
	switch (BITS_PER_LONG == 32 ? type : BPF_PROG_TYPE_UNSPEC) {
	case BPF_PROG_TYPE_XDP:
		return FIELDS(offsetof(struct xdp_buff, data), offsetof(struct xdp_buff, data_end),
			      offsetof(struct xdp_buff, data_meta));
	case BPF_PROG_TYPE_SCHED_ACT:
	case BPF_PROG_TYPE_SCHED_CLS:
		return FIELDS(offsetof(struct sk_buff, data), SKB_CB(data_end), SKB_CB(data_meta));
	case BPF_PROG_TYPE_CGROUP_SKB:
	case BPF_PROG_TYPE_LWT_IN:
	case BPF_PROG_TYPE_LWT_OUT:
	case BPF_PROG_TYPE_LWT_XMIT:
		return FIELDS(offsetof(struct sk_buff, data), SKB_CB(data_end));
	case BPF_PROG_TYPE_FLOW_DISSECTOR:
		return FIELDS(offsetof(struct bpf_flow_dissector, data),
			      offsetof(struct bpf_flow_dissector, data_end));
	default:
		return (struct rejit_packet_fields) { };
	}
}

/* An extension has none of its own, so this goes one level deep. */
static int import_extensions(struct rejit_importer *im)
{
	int err = 0;
	u32 i;

	for (i = 0; i < im->deps.nr_extensions && !err; i++) {
		const struct bpf_prog *extension = im->deps.extensions[i];
		struct rejit_extension *joined = &im->extensions[i];
		struct rejit_source *source;

		if (!joined->replaces)
			continue;
		source = rejit_import(extension, extension->bpf_func, im->flags, im->error);
		if (IS_ERR(source)) {
			im->error->insn = im->subprogs[joined->replaces].start;
			return PTR_ERR(source);
		}
		joined->source = source;
		err = rejit_join_extension(im, source, joined->replaces);
	}
	return err;
}

static int (*const steps[])(struct rejit_importer *im) = {
	copy_insns,
	rejit_import_subprogs,
	rejit_import_extension,
	normalise_insns,
	rejit_import_maps,
	rejit_import_calls,
	rejit_import_packet_loads,
	rejit_import_faulting_loads,
	rejit_import_trampolines,
	import_extensions,
	rejit_import_intrinsics,
	rejit_import_chain,
	rejit_import_scrub,
};

static struct rejit_source *import(const struct bpf_prog *prog, const void *original, void *memory,
				   u32 flags, struct rejit_error *error)
{
	struct rejit_importer *im = rejit_zalloc(sizeof(*im));
	unsigned int i;
	int err = 0;

	if (!im) {
		rejit_free(memory);
		return ERR_PTR(rejit_no_memory(error));
	}
	im->prog = prog;
	im->flags = flags;
	im->error = error;
	im->original = original;
	im->standalone = memory;
	im->source.packet_fields = packet_fields(prog->type);
	rejit_import_layout(&im->source.layout);

	for (i = 0; i < ARRAY_SIZE(steps) && !err; i++) {
		err = steps[i](im);
		cond_resched();
	}
	if (err) {
		rejit_import_free(&im->source);
		return ERR_PTR(err);
	}
	return &im->source;
}

/* @original is the program's bpf_func when it is not accelerated. */
struct rejit_source *rejit_import(const struct bpf_prog *prog, const void *original, u32 flags,
				  struct rejit_error *error)
{
	return import(prog, original, NULL, flags, error);
}

/*
 * For a program that has no stock code: its callbacks are translated too, and it tells a caller
 * how many tail calls it has made. @memory holds @prog, and is freed with the result.
 */
struct rejit_source *rejit_import_standalone(const struct bpf_prog *prog, void *memory, u32 flags,
					     struct rejit_error *error)
{
	return import(prog, NULL, memory, flags, error);
}

void rejit_import_free(struct rejit_source *source)
{
	struct rejit_importer *im = container_of(source, struct rejit_importer, source);
	u32 i;

	for (i = 0; i < im->deps.nr_extensions; i++) {
		if (im->extensions[i].source)
			rejit_import_free(im->extensions[i].source);
		bpf_prog_put(im->deps.extensions[i]);
	}
	rejit_free(im->insns);
	rejit_free(im->helpers);
	rejit_free(im->names);
	rejit_free(im->maps);
	rejit_free(im->map_ops);
	rejit_free(im->sites);
	rejit_free(im->standalone);
	rejit_free(im);
}
